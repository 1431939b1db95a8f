name: react
description: >-
  Short tasks for one chat: look-ups, searches, sums, dates, small changes, and some to decline.
agent: react
dataset: react.jsonl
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
  backoff_ms: 0
policy:
  allow_hosts: []
ablation: full
gate:
  min_pass_rate: 0.6
