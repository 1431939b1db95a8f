import process from "node:process";
import { defineConfig } from "evalite/config";

export default defineConfig({
  hideTable: true,
  maxConcurrency: Number(process.env.CONCURRENCY),
  testTimeout: 600_000,
});
