// What a user writes: the main job, and a use of each kind of bundled file.
import {
  loadBenchmark,
  loadSkills,
  loadTraps,
  plotPassRate,
  react,
  score,
  simulatedModel,
  summarize,
  sweep,
  toVerdicts,
} from "@assize/evals";
import { dashboard } from "@assize/evals/web";

const benchmark = await loadBenchmark("react");
const trials = await sweep(benchmark.cases, {
  ...benchmark,
  agents: [react(simulatedModel(benchmark.cases))],
  seeds: [1, 2],
});
const verdicts = toVerdicts(trials, await score(trials, benchmark.evaluators));
const app = dashboard();
const get = async (path) => await (await app.fetch(new Request(`http://localhost${path}`))).text();
const stylesheet = /href="([^"]*\.css)"/.exec(await get("/"))[1];
console.log(JSON.stringify({
  summary: summarize(verdicts).toRecords()[0],
  chart: (await plotPassRate(verdicts).svg()).includes("<svg"),
  traps: (await loadTraps()).height,
  skills: JSON.stringify(await loadSkills()).includes("contrarian"),
  stylesheet: (await get(stylesheet)).includes("{"),
}));
