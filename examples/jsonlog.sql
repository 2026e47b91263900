-- PostgreSQL's own log as a table. It needs PostgreSQL 15 or later, with
-- logging_collector = on and log_destination = 'jsonlog'.
--
-- The pattern starts at the data directory, and also takes logs that were
-- compressed after rotation. A line that is still being written is skipped.
-- Times carry log_timezone's abbreviation: if that has several meanings, as CST
-- and IST do, query with the same TimeZone.
CREATE FOREIGN TABLE postgres_log (
    log_time          timestamptz OPTIONS (key 'timestamp'),
    user_name         text OPTIONS (key 'user'),
    dbname            text,
    pid               integer,
    remote_host       text,
    remote_port       integer,
    session_id        text,
    line_num          bigint,
    ps                text,
    session_start     timestamptz,
    vxid              text,
    txid              bigint,
    error_severity    text,
    state_code        text,
    message           text,
    detail            text,
    hint              text,
    internal_query    text,
    internal_position integer,
    context           text,
    statement         text,
    cursor_position   integer,
    func_name         text,
    file_name         text,
    file_line_num     integer,
    application_name  text,
    backend_type      text,
    leader_pid        integer,
    query_id          bigint,
    log_file          text OPTIONS (meta 'filename')
) SERVER jsonl OPTIONS (filename 'log/*.json{,.gz,.zst}', live 'true', reject 'skip');
