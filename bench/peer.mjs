// Times statements inside DuckDB or ClickHouse: node peer.mjs ENGINE THREADS.
// Each line of input is a statement as a JSON string. Each line of output is
// {seconds, rows}, with every row as JSON text, or {error}.

import { createInterface } from "node:readline";

/** @typedef {(sql: string) => Promise<string[]>} Query */

/** @type {Record<string, (threads: string) => Promise<Query>>} */
const engines = {
  async duckdb(threads) {
    const { DuckDBInstance } = await import("@duckdb/node-api");
    const instance = await DuckDBInstance.create(":memory:", {
      threads,
      autoinstall_known_extensions: "false",
    });
    const connection = await instance.connect();
    return async (sql) => {
      const result = await connection.runAndReadAll(sql);
      return result.getRowsJson().map((row) => JSON.stringify(row));
    };
  },

  async clickhouse(threads) {
    const { Session } = await import("chdb");
    const session = new Session();
    process.on("exit", () => session.cleanup());
    // With its two count settings on, it answers without parsing the lines.
    session.query(`SET max_threads = ${threads},
      max_parsing_threads = ${threads},
      use_cache_for_count_from_files = 0,
      optimize_count_from_files = 0,
      date_time_input_format = 'best_effort'`);
    return async (sql) =>
      session.query(sql, "JSONCompactEachRow").split("\n").filter(Boolean);
  },
};

const [engine, threads] = process.argv.slice(2);
const query = await engines[engine](threads);

for await (const line of createInterface({ input: process.stdin })) {
  try {
    const sql = JSON.parse(line);
    const start = performance.now();
    const rows = await query(sql);
    const seconds = (performance.now() - start) / 1000;
    console.log(JSON.stringify({ seconds, rows }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
