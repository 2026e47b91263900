-- Run on the coordinator, once for each node:
--   psql -v region=east -v host=HOST -v port=5432 -v dbname=DATABASE -f coordinator.sql
--
-- A node aggregates its own rows when the query groups by region, the partition
-- key; otherwise it only filters them. The nodes work at the same time.

SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS postgres_fdw;
CREATE TABLE IF NOT EXISTS requests (region text, status integer, bytes bigint)
    PARTITION BY LIST (region);
ALTER DATABASE :"DBNAME" SET enable_partitionwise_aggregate = on;

CREATE SERVER :"region" FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
    host :'host', port :'port', dbname :'dbname',
    async_capable 'true', use_remote_estimate 'true');

-- Add OPTIONS (user '...', password '...') where the node asks for them.
CREATE USER MAPPING FOR CURRENT_USER SERVER :"region";

CREATE FOREIGN TABLE :"region" PARTITION OF requests FOR VALUES IN (:'region')
    SERVER :"region" OPTIONS (table_name 'requests');
