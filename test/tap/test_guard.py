"""Errors in code that a conversion runs, in parallel scans and on newer servers."""

from harness.scans import PARALLEL, ScanTest


class Guard(ScanTest):
    def setUp(self):
        super().setUp()
        self.db.execute(PARALLEL + "SET jsonl_fdw.range_size = '1kB'")

    def test_a_workers_error_is_not_blamed_on_the_leaders_value(self):
        self.node.sql(
            f"""CREATE FUNCTION leader_waits(int) RETURNS bool PARALLEL SAFE
                LANGUAGE plpgsql AS $$ BEGIN
                    IF pg_backend_pid() = {self.pid} THEN PERFORM pg_sleep(60); END IF;
                    RETURN true;
                END $$;
            CREATE FUNCTION fails_later(int) RETURNS int PARALLEL SAFE
                LANGUAGE plpgsql AS $$ BEGIN
                    LOOP
                        PERFORM pg_stat_clear_snapshot(), pg_sleep(0.01);
                        EXIT WHEN wait_event = 'PgSleep'
                            FROM pg_stat_get_activity({self.pid});
                    END LOOP;
                    RAISE 'from a worker';
                END $$;
            CREATE DOMAIN slow AS int CHECK (leader_waits(VALUE))"""
        )
        self.table('{"n":1}\n' * 9000, "n slow")
        error = self.fails("SELECT fails_later(n) FROM t", "from a worker")
        self.assertEqual(error.diag.message_primary, "from a worker")

    def test_a_value_cannot_pass_for_a_workers_error(self):
        self.node.sql(
            """CREATE FUNCTION quotes(text) RETURNS bool PARALLEL SAFE LANGUAGE plpgsql
                AS $$ BEGIN EXECUTE format('SELECT 1 / 0, %L', $1); END $$;
            CREATE DOMAIN quoted AS text CHECK (quotes(VALUE))"""
        )
        self.table('{"s":"parallel worker"}\n' * 900, "s quoted")
        self.assertTrue(self.nodes("TABLE t", "Gather"))
        error = self.fails("TABLE t", "line")
        self.assertNotIn("SELECT 1 / 0", str(error))

    def test_json_value_into_a_domain(self):
        if self.db.info.server_version < 170000:
            self.skipTest("JSON_VALUE needs PostgreSQL 17")
        self.node.sql(
            """CREATE FUNCTION is_positive(text) RETURNS bool IMMUTABLE
                LANGUAGE plpgsql AS 'BEGIN RETURN $1::int > 0; END';
            CREATE DOMAIN positive AS text CHECK (is_positive(VALUE))"""
        )
        value = "JSON_VALUE(j, '$.a' RETURNING positive)"
        self.table(
            '{"j":{"a":"x"}}\n{"j":{"a":"1"}}\n',
            f"j jsonb, g text GENERATED ALWAYS AS ({value}) STORED",
            reject="skip",
        )
        self.assertEqual(self.rows("SELECT g FROM t"), [("1",)])
        self.assertNotIn("SPI", "".join(self.db.notices))

    def test_elements_that_are_json_arrays(self):
        if not self.rows("SELECT FROM pg_available_extensions WHERE name = 'vector'"):
            self.skipTest("pgvector is not installed")
        self.node.sql("CREATE EXTENSION vector")
        self.table('{"v":[[1,2],[3,4]]}\n' * 900, "v vector[]")
        self.assertEqual(self.rows("SELECT sum(cardinality(v)) FROM t"), [(1800,)])
