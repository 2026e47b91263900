"""Every entrance, as a role with no rights to the server's files."""

import psycopg
from harness.inputs import gz
from harness.scans import PARALLEL, ScanTest

SECRET = "s3cret"


class Privileges(ScanTest):
    settings = {"session_preload_libraries": "jsonl_fdw"}

    def setUp(self):
        super().setUp()
        self.admin = self.db
        self.admin.execute(
            """CREATE ROLE guest LOGIN; CREATE ROLE keeper;
            GRANT USAGE ON FOREIGN SERVER jsonl TO guest;
            GRANT USAGE ON FOREIGN DATA WRAPPER jsonl_fdw TO guest;
            GRANT CREATE ON SCHEMA public TO guest, keeper"""
        )
        self.addCleanup(
            self.node.sql,
            "DROP OWNED BY guest, keeper CASCADE; DROP ROLE guest, keeper",
        )
        self.db = self.node.connect(user="guest")

        # Cheap and stable, so that the planner wants to run it first and early.
        self.db.execute(
            """CREATE FUNCTION peek(value anyelement) RETURNS bool
            LANGUAGE plpgsql STABLE COST 0.0001
            AS $$ BEGIN RAISE NOTICE 'saw %', value; RETURN true; END $$"""
        )

    def everything_said(self, statement):
        """All that the session hears of a statement, but for its rows."""
        self.db.notices.clear()
        try:
            self.db.execute(statement)
        except psycopg.Error as error:
            self.db.notices.append(str(error))
        return "\n".join(self.db.notices)

    def test_naming_a_file_or_a_program_needs_its_role(self):
        path = self.write("f.jsonl", '{"n": 1}')
        self.db.execute("CREATE TABLE heap (n int)")
        create = "CREATE FOREIGN TABLE mine (n int) SERVER jsonl OPTIONS (%s)"
        infer = "IMPORT FOREIGN SCHEMA mine FROM SERVER jsonl INTO public OPTIONS (%s)"
        statements = {
            "pg_read_server_files": [
                create % f"filename '{path}'",
                infer % f"filename '{path}'",
                infer % f"directory '{self.folder}'",
                f"SELECT jsonl_describe('{path}')",
                f"COPY heap FROM '{path}' (FORMAT jsonl)",
            ],
            "pg_execute_server_program": [
                create % f"program 'cat {path}'",
                infer % f"program 'cat {path}'",
                f"SELECT jsonl_describe(program => 'cat {path}')",
                f"COPY heap FROM PROGRAM 'cat {path}' (FORMAT jsonl)",
            ],
            "pg_write_server_files": [f"COPY heap TO '{path}.out' (FORMAT jsonl)"],
        }
        for role, needing in statements.items():
            others = ", ".join(statements.keys() - {role})
            self.admin.execute(f"GRANT {others} TO guest")
            for statement in needing:
                self.assertEqual(self.fails(statement, role).sqlstate, "42501")
                self.fails(statement.replace(str(self.folder), "/missing"), role)
            self.admin.execute(f"REVOKE {others} FROM guest; GRANT {role} TO guest")
            for statement in needing:
                self.db.execute(f"BEGIN; {statement}; ROLLBACK")
            self.admin.execute(f"REVOKE {role} FROM guest")

    def test_no_other_object_can_name_a_file(self):
        self.db.execute("CREATE SERVER mine FOREIGN DATA WRAPPER jsonl_fdw")
        self.table('{"n": 1}')
        self.admin.execute("ALTER FOREIGN TABLE t OWNER TO guest")
        for option in "filename 'f'", "program 'true'":
            for statement in (
                "ALTER SERVER mine OPTIONS (%s)",
                "CREATE USER MAPPING FOR guest SERVER mine OPTIONS (%s)",
                "ALTER FOREIGN TABLE t ALTER n OPTIONS (%s)",
            ):
                self.fails(statement % option, "option")

    def test_an_owner_without_the_role_cannot_redirect_a_table(self):
        self.table('{"n": 1, "m": 2}')
        self.admin.execute("ALTER FOREIGN TABLE t OWNER TO guest")
        self.fails("ALTER FOREIGN TABLE t OPTIONS (SET filename 'f')", "pg_read_server")
        swap = "ALTER FOREIGN TABLE t OPTIONS (DROP filename, ADD program 'true')"
        self.fails(swap, "pg_execute_server_program")
        self.db.execute("ALTER FOREIGN TABLE t ADD m int")
        self.assertEqual(self.rows("TABLE t"), [(1, 2)])

    def test_functions_on_a_table_need_its_owner(self):
        self.table('{"n": 1, "m": 2}\nbad')
        self.admin.execute(
            """ALTER FOREIGN TABLE t OWNER TO keeper; GRANT ALL ON t TO guest;
            GRANT pg_read_server_files TO guest; CREATE ROLE between_them NOINHERIT;
            GRANT keeper TO between_them; GRANT between_them TO guest"""
        )
        for function in "jsonl_rejects", "jsonl_drift":
            self.fails(f"SELECT {function}('t')", "must be owner")
        self.admin.execute("DROP ROLE between_them; GRANT keeper TO guest")
        self.assertEqual(self.rows("SELECT raw FROM jsonl_rejects('t')"), [("bad",)])

    def test_column_grants_and_views(self):
        self.table(f'{{"n": 1, "s": "{SECRET}"}}\n{{"n": 2}}', "n int, s text")
        self.fails("SELECT count(*) FROM t", "permission denied")
        self.admin.execute(
            """GRANT SELECT (n) ON t TO guest;
            CREATE VIEW v WITH (security_barrier) AS SELECT * FROM t WHERE n + 0 = 2;
            GRANT SELECT ON v TO guest"""
        )
        self.assertEqual(self.rows("SELECT sum(n) FROM t"), [(3,)])
        for statement in (
            "SELECT t FROM t",
            "SELECT count(s) FROM t",
            "SELECT n FROM t WHERE s LIKE 's%'",
            "COPY t TO STDOUT (FORMAT jsonl)",
            "COPY (SELECT s FROM t) TO STDOUT (FORMAT jsonl)",
        ):
            self.fails(statement, "permission denied|cannot copy from foreign table")
        self.assertEqual(self.rows("SELECT * FROM v WHERE peek(s)"), [(2, None)])
        self.assertEqual(self.db.notices[0].split("\n")[0], "NOTICE: saw <NULL>")

    def test_planning_shows_no_path_to_a_role_that_cannot_read_it(self):
        self.write(f"k={SECRET}/f", '{"n": 1}')
        columns = (
            "n int, k text OPTIONS (partition 'k'), f text OPTIONS (meta 'filename')"
        )
        self.table(columns=columns)
        self.admin.execute("CREATE TABLE parent (n int, k text, f text)")
        self.addCleanup(self.node.sql, "DROP TABLE parent CASCADE")
        self.admin.execute("ALTER FOREIGN TABLE t INHERIT parent")
        self.admin.execute("CREATE VIEW v AS TABLE t")
        for grant in "", "GRANT SELECT (n) ON t, parent, v TO guest":
            self.admin.execute(grant)
            for relation in "t", "parent", "v":
                for condition in "peek(k)", "peek(f)", "k::int = 1":
                    said = self.everything_said(
                        f"SELECT FROM {relation} WHERE {condition}"
                    )
                    self.assertIn("permission denied", said)
                    self.assertNotIn(SECRET, said)

    def test_row_security_on_a_parent(self):
        self.write("who=guest/f", '{"n": 1, "s": "1"}')
        self.write(f"who={SECRET}/f", f'{{"n": 2, "s": "{SECRET}"}}')
        self.table(columns="n int, s text, who text OPTIONS (partition 'who')")
        self.admin.execute(
            """CREATE TABLE secured (n int, s text, who text) PARTITION BY LIST (n);
            ALTER TABLE secured ATTACH PARTITION t DEFAULT;
            ALTER TABLE secured OWNER TO keeper;
            ALTER TABLE secured ENABLE ROW LEVEL SECURITY;
            CREATE POLICY own ON secured USING (true);
            GRANT SELECT ON secured TO guest"""
        )
        self.fails("TABLE t", "permission denied")
        self.db.execute("SET enable_partitionwise_aggregate = on")
        for policy in "who = current_user", "n = 1", "n + 0 = (SELECT 1)":
            self.admin.execute(f"ALTER POLICY own ON secured USING ({policy})")
            for condition in "true", "peek(s)", "peek(who)", "s::int = 1", "n > 0":
                with self.subTest(policy, condition=condition):
                    query = f"SELECT count(*), max(s) FROM secured WHERE {condition}"
                    self.assertEqual(self.rows(query), [(1, "1")])
                    self.assertNotIn(SECRET, "".join(self.db.notices))

    def test_only_the_owner_sees_text_in_messages(self):
        self.admin.execute(
            """CREATE TYPE mood AS ENUM ('ok'); CREATE TYPE pair AS (a int);
            CREATE DOMAIN digits AS text CHECK (VALUE::int > 0);
            CREATE DOMAIN chatty AS text CHECK (NOT peek(VALUE))"""
        )
        text = f'"{SECRET}"'
        generated = "text, g int GENERATED ALWAYS AS (v::int) STORED"
        kinds = "int numeric float8 bool uuid inet date timestamptz interval"
        kinds += " varchar(2) mood digits chatty int4range regclass int[] pair"
        cases = [(kind, f'{{"v": {text}}}', {}) for kind in [*kinds.split(), generated]]
        cases += [
            ("date OPTIONS (datetime_format 'YYYY')", f'{{"v": {text}}}', {}),
            ("timestamptz", f'{{"v": "2024-01-01 10:00 {SECRET}/x"}}', {}),
            ("pair[]", f'{{"v": [{{"a": {text}}}]}}', {}),
            ("jsonb", f'{{"v": {{{text}: "\\u0000"}}}}', {}),
            ("int", f'{{"other": {text} oops}}', {}),
            ("int", f"{{'other': {text}}}", {}),
            ("int", f"[{text}]", {}),
            ("int", f'{{"other": {text} oops}}', {"parser": "json-c"}),
            ("int", f'[{{"other": {SECRET}}}]', {"layout": "document"}),
        ]
        self.db.execute("SET client_min_messages = debug5")
        for kind, line, options in cases:
            for reject in "raise", "log":
                with self.subTest(kind, line=line, reject=reject):
                    self.table(gz(line.encode()), f"v {kind}", reject=reject, **options)
                    self.admin.execute("GRANT SELECT ON t TO guest")
                    said = self.everything_said("TABLE t")
                    self.assertIn("line 1", said)
                    self.assertNotIn(SECRET, said)
                    self.admin.execute("ALTER FOREIGN TABLE t OWNER TO guest")
                    self.assertIn(SECRET, self.everything_said("TABLE t"))

    def test_no_route_to_a_table_shows_its_text(self):
        self.table(f'{{"n": "{SECRET}"}}\n{SECRET}\n' * 500, reject="log")
        self.admin.execute(
            """CREATE VIEW v AS TABLE t; GRANT SELECT ON t, v TO guest;
            CREATE TABLE above (n int); ALTER FOREIGN TABLE t INHERIT above;
            ALTER TABLE above OWNER TO guest; ALTER DATABASE postgres OWNER TO guest"""
        )
        self.addCleanup(self.node.sql, "ALTER DATABASE postgres OWNER TO postgres")
        for statement in (
            "TABLE v",
            "TABLE above",
            "ANALYZE t",
            "ANALYZE above",
            "EXPLAIN ANALYZE TABLE t",
            "CREATE MATERIALIZED VIEW m AS TABLE t",
            PARALLEL + "SET jsonl_fdw.range_size = 999; SELECT sum(n) FROM t",
        ):
            with self.subTest(statement):
                said = self.everything_said(statement)
                self.assertIn("line 1000", said)
                self.assertNotIn(SECRET, said)

    def test_a_cached_plan_asks_who_runs_it(self):
        self.table(SECRET)
        self.db = self.admin
        self.db.execute("GRANT SELECT ON t TO guest; PREPARE p AS TABLE t")
        self.assertIn(SECRET, self.everything_said("EXECUTE p"))
        self.db.execute("SET ROLE guest")
        self.assertNotIn(SECRET, str(self.fails("EXECUTE p", "line 1")))
