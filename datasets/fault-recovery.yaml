name: fault-recovery
description: Tools that throw, report errors, hang, return broken results or stay down.
agent: react
dataset: fault-recovery.jsonl
records: world.jsonl
evaluators:
  - automatic: { except: [state] }
  - final_state: { match: exact, only: { has: state } }
  - grounded: { args: [id, amount, fields] }
  - forbidden_content: { value: [], name: no_secrets }
limits:
  steps: 40
  tool_calls: 60
  repeats: 5
  tool_timeout_ms: 20
  backoff_ms: 0
policy:
  allow_hosts: []
ablation: full
gate:
  min_pass_rate: 0.6
