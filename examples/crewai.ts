import { crewai } from "@assize/evals";
import { check } from "./sums.ts";

const python = Deno.env.get("ASSIZE_PYTHON"); // such as .venv/bin/python
await check(crewai("crewai", new URL("crew.py", import.meta.url), { python }));
