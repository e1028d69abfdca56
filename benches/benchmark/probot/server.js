// The intake baseline: Probot, storing each event as signoff-gate does before it answers.
// With no DATABASE_URL, its handler does nothing.
import pg from "pg";
import { run } from "probot";

const INSERT_DELIVERY = "INSERT INTO deliveries (guid, event, received_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
const UPSERT_JOB = `
  INSERT INTO jobs (name, subject, installation, priority, triggered_by, delivery, queued_at, run_at)
  VALUES ($1, $2, $3, 0, $4, $5, $6, $6)
  ON CONFLICT (name) DO UPDATE SET generation = jobs.generation + 1, events = jobs.events + 1,
    triggered_by = excluded.triggered_by, delivery = excluded.delivery`;

/**
 * Writes the delivery and its job in one transaction.
 * @param {pg.Pool} pool
 * @param {import("probot").Context<"issue_comment">} context
 * @returns {Promise<void>}
 */
async function store(pool, { id, name, payload }) {
  const pull = { repository: payload.repository.full_name, number: payload.issue.number };
  const now = Date.now();
  const job = [`${pull.repository}#${pull.number}`, JSON.stringify(pull), payload.installation?.id];
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    await client.query({ name: "delivery", text: INSERT_DELIVERY, values: [id, name, now] });
    await client.query({ name: "job", text: UPSERT_JOB, values: [...job, `${name}.${payload.action}`, id, now] });
    await client.query("COMMIT");
  } finally {
    client.release();
  }
}

const connectionString = process.env.DATABASE_URL;
const pool = connectionString ? new pg.Pool({ connectionString }) : undefined;

await run((app) => {
  app.on("issue_comment", async (context) => pool && store(pool, context));
});
