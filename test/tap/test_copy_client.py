"""COPY through psql and a driver: framing, compression, encodings and failures."""

import gzip
import random
import threading

import psycopg
from harness import ClusterTest, run, wait_until

PRELOADED = {"session_preload_libraries": "jsonl_fdw"}
LOAD = "COPY t FROM STDIN (FORMAT jsonl)"


def numbered(count):
    return "".join(f'{{"n": {n}}}\n' for n in range(count)).encode()


def zstd(data):
    return run("zstd", "-q", input=data).stdout


def send(connection, pieces, statement=LOAD):
    """Sends each piece as a message of its own; gives the row count."""
    with connection.cursor() as cursor:
        with cursor.copy(statement) as copy:
            for piece in pieces:
                copy.write(piece)
        return cursor.rowcount


def receive(connection, statement):
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        return [bytes(message) for message in copy]


def cut(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


class Clients(ClusterTest):
    settings = PRELOADED

    def setUp(self):
        self.connection = self.node.connect()
        self.connection.execute("DROP TABLE IF EXISTS t; CREATE TABLE t (n int)")

    def totals(self):
        return self.connection.execute("SELECT count(*), sum(n) FROM t").fetchone()

    def test_psql_needs_no_server_rights(self):
        self.node.sql("CREATE ROLE plain LOGIN; GRANT INSERT, SELECT ON t TO plain")
        source = self.node.write("in.jsonl", numbered(30000).rstrip())
        target = self.node.files / "out.jsonl"
        self.node.psql(
            f"\\copy t FROM '{source}' (FORMAT jsonl)\n"
            f"\\copy t TO '{target}' (FORMAT jsonl)\n",
            "--username=plain",
        )
        self.assertEqual(target.read_bytes(), numbered(30000).replace(b" ", b""))

    def test_psql_script_goes_on_after_the_data(self):
        for end in "\n", "\r\n":
            script = f'{LOAD};{end}{{"n": 1}}{end}\\.{end}SELECT 42;{end}'
            self.assertEqual(self.node.psql(script.encode()).stdout, b"42\n")
        self.assertEqual(self.totals(), (2, 2))

    def test_psql_with_a_compressed_file_gets_the_way_out(self):
        for compress, reader in (gzip.compress, "zcat"), (zstd, "zstdcat"):
            path = self.node.write("in.packed", compress(numbered(30000)))
            done = self.node.psql(f"\\copy t FROM '{path}' (FORMAT jsonl)", check=False)
            self.assertRegex(done.stderr, r"HINT:.*\\copy .* FROM PROGRAM 'zcat")
            self.node.psql(f"\\copy t FROM PROGRAM '{reader} < {path}' (FORMAT jsonl)")
        self.assertEqual(self.totals()[0], 60000)

    def test_messages_may_end_anywhere(self):
        data = numbered(300)
        for encode in bytes, gzip.compress, zstd:
            for size in 1, 2, 3, 7, 100000:
                self.assertEqual(send(self.connection, cut(encode(data), size)), 300)
        self.assertEqual(self.totals(), (15 * 300, 15 * sum(range(300))))

    def test_one_huge_message(self):
        self.connection.pgconn.exec_(LOAD.encode())
        self.connection.pgconn.nonblocking = 0
        self.connection.pgconn.put_copy_data(numbered(500000))
        self.connection.pgconn.put_copy_end()
        self.assertEqual(self.connection.pgconn.get_result().command_tuples, 500000)

    def test_end_marker_in_any_split(self):
        row = b'{"n": 1}\n'
        statement = "COPY t FROM STDIN (FORMAT jsonl, REJECT skip)"
        cases = [
            (b"\\.\n" + row, 1, 1),
            (b"\\.", 0, 0),
            (b"\\.\r\n", 0, 0),
            (row + b"\\.\n", 1, 0),
            (row + b"\\.\r\n", 1, 0),
            (row + b"\\.", 1, 0),
            (row + b"\\.\n" + row, 2, 1),
            (row + b"\\.\r\n" + row + b"\\.\n", 2, 1),
            (row + b"\\.\n\\.\n", 1, 1),
            (row + b"\\", 1, 1),
            (row + b"\\.x\n", 1, 1),
            (row + b"x\\.\r\n", 1, 1),
            (row + b"\\\n\\.\n", 1, 1),
            (b"(x)\n\\.\n", 0, 1),
        ]
        for data, rows, rejected in cases:
            splits = [[data[:at], data[at:]] for at in range(len(data))]
            for pieces in [*splits, cut(data, 1)]:
                self.connection.notices.clear()
                self.assertEqual(send(self.connection, pieces, statement), rows, pieces)
                self.assertEqual(len(self.connection.notices), rejected, pieces)

    def test_compressed_bytes_are_not_an_end_marker(self):
        stored = gzip.compress(b'{"n": 1}\n\\.\n{"n": 2}\n', compresslevel=0)
        statement = "COPY t FROM STDIN (FORMAT jsonl, REJECT skip)"
        self.assertEqual(send(self.connection, [stored], statement), 2)

    def test_truncated_stream_loads_nothing(self):
        for encode in gzip.compress, zstd:
            with self.assertRaisesRegex(psycopg.DataError, "truncated"):
                send(self.connection, [encode(numbered(100000))[:-3]])
        self.assertEqual(self.totals(), (0, None))

    def test_client_failure_loads_nothing(self):
        for tail in b"", b"\\.\n":
            with self.assertRaises((KeyError, psycopg.errors.QueryCanceled)):
                with self.connection.cursor().copy(LOAD) as copy:
                    copy.write(numbered(100000) + tail)
                    raise KeyError
        self.assertEqual(self.totals(), (0, None))

    def test_lost_client_loads_nothing(self):
        other = self.node.connect()
        other.pgconn.exec_(LOAD.encode())
        other.pgconn.nonblocking = 0
        other.pgconn.put_copy_data(numbered(200000))
        other.pgconn.flush()
        progress = (
            "SELECT coalesce(max(tuples_processed), 0) FROM pg_stat_progress_copy"
        )
        wait_until(lambda: self.node.value(progress) > 0)
        other.close()
        wait_until(lambda: self.node.value(progress) == 0)
        self.assertEqual(self.totals(), (0, None))

    def test_session_survives_an_early_error(self):
        with self.assertRaisesRegex(psycopg.DataError, "STDIN, line 2"):
            send(self.connection, [b"{}\noops\n", *cut(numbered(500000), 8192)])
        self.assertEqual(self.totals(), (0, None))

    def test_extended_protocol(self):
        pgconn = self.connection.pgconn
        pgconn.exec_params(LOAD.encode(), [])
        pgconn.put_copy_data(numbered(3))
        pgconn.put_copy_end()
        self.assertEqual(pgconn.get_result().command_tuples, 3)

    def test_cancel_stops_an_endless_load(self):
        def endless():
            threading.Timer(0.2, self.connection.cancel).start()
            for _ in range(3000):
                yield b"{}\n" * 10000

        with self.assertRaises(psycopg.errors.QueryCanceled):
            send(self.connection, endless())
        self.assertEqual(self.totals(), (0, None))

    def test_each_row_is_one_message(self):
        statement = "COPY (SELECT generate_series(1, 3) n) TO STDOUT (FORMAT jsonl)"
        messages = receive(self.connection, statement)
        self.assertEqual(messages, [b'{"n":1}\n', b'{"n":2}\n', b'{"n":3}\n'])

    def test_violations_name_their_lines(self):
        self.connection.execute("ALTER TABLE t ADD UNIQUE (n)")
        chance = random.Random(1)
        for _ in range(20):
            lines = numbered(5000).splitlines() + [b"", b"oops"] * 200
            chance.shuffle(lines)
            at = chance.randrange(len(lines))
            lines[at:at] = [b'{"n": -1}'] * 2
            with self.assertRaises(psycopg.errors.UniqueViolation) as caught:
                statement = "COPY t FROM STDIN (FORMAT jsonl, REJECT skip)"
                send(self.connection, [b"\n".join(lines)], statement)
            self.assertEqual(
                caught.exception.diag.context, f"COPY t, STDIN, line {at + 2}"
            )


class Encodings(ClusterTest):
    settings = PRELOADED

    def database(self, encoding):
        name = f"{self._testMethodName}_{encoding}".lower()
        self.node.sql(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {encoding}")
        return name

    def test_stream_is_utf8_whatever_the_encodings(self):
        for server, clients, word in [
            ("UTF8", ["UTF8", "LATIN1", "SJIS"], "é表😀"),
            ("LATIN1", ["UTF8", "LATIN1"], "é"),
            ("EUC_JP", ["UTF8", "SJIS"], "表示"),
            ("SQL_ASCII", ["UTF8", "LATIN1"], "é表"),
        ]:
            name = self.database(server)
            self.node.sql(f'CREATE TABLE t ("{word}" text, j jsonb)', dbname=name)
            line = f'{{"{word}":"{word}","j":["{word}"]}}\n'.encode()
            path = self.node.files / "out.jsonl"
            for client in clients:
                connection = self.node.connect(name, client_encoding=client)
                connection.execute("TRUNCATE t")
                send(connection, [line, line])
                stored = self.node.sql(f'SELECT "{word}" FROM t', dbname=name)
                self.assertEqual(stored, [(word,), (word,)])
                sent = receive(connection, "COPY t TO STDOUT (FORMAT jsonl)")
                self.assertEqual(sent, [line, line])
                connection.execute(f"COPY t TO '{path}' (FORMAT jsonl)")
                self.assertEqual(path.read_bytes(), line * 2)

    def test_what_cannot_be_converted_is_an_error(self):
        connection = self.node.connect(self.database("LATIN1"))
        connection.execute("CREATE TABLE t (s text)")
        with self.assertRaisesRegex(psycopg.DataError, "line 1"):
            send(connection, ['{"s": "表"}'.encode()])
        connection = self.node.connect(self.database("SQL_ASCII"))
        with self.assertRaises(psycopg.errors.CharacterNotInRepertoire):
            receive(connection, r"COPY (SELECT E'caf\xe9') TO STDOUT (FORMAT jsonl)")
