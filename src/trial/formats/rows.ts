import { readCalls, readStructure } from "../../case/cells.ts";
import { type ColumnOptions, ColumnSorter, type SortedRow } from "../../case/column_names.ts";
import type { AnswerType } from "../../case/read_answer.ts";
import { inColumn, readRow, type RowContext } from "../../case/read_row.ts";
import { unguardText } from "../../frame/formula.ts";
import type { Cells, Records } from "../../frame/records.ts";
import { typeOwnColumns } from "../../frame/typed_cells.ts";
import { asText, isObject, type JsonObject, toJson } from "../../identity/json.ts";
import { excerpt, refusal, warn } from "../../input/errors.ts";
import { parseLiteral } from "../../input/literal.ts";
import { type Draft, draftEach, type Drafts } from "../draft.ts";
import { isMessage, readMessages, readReply, textOf } from "../read_messages.ts";
import { NOT_RECORDED, Transcript } from "../transcript.ts";
import { isReply, joinExchanges } from "./exchanges.ts";
import { FACT_ALIASES, readFacts, TRIAL_ALIASES } from "./facts.ts";

type Fields = Record<string, unknown>;

/** How rows of answers or conversations are read. */
export interface RowOptions extends ColumnOptions {
  /** How bare expected answers are checked. Default: a number by value, and text as whole words. */
  answerType?: AnswerType;
}

/** Trials from rows: answers, conversations, or logged requests and replies. */
export function readRows(
  { rows, place, table }: Records,
  action: string,
  options: RowOptions,
): Drafts {
  // A file that is a list of messages is one conversation.
  const lone = !table && rows.length > 0 && rows.every((row) => isMessage(row)) &&
    !rows.every(isReply);
  const joined = joinExchanges(lone ? [rows] : rows);
  const sorter = new ColumnSorter(TRIAL_ALIASES, options);
  const context = { cells: table, answerType: options.answerType };
  let answered = false;
  let warned = false;
  const drafts = draftEach(joined, ({ row, transcript }) => {
    if (row instanceof Error) throw row;
    const given = Array.isArray(row) ? { messages: row } : row;
    if (!isObject(given)) throw new Error(`expected an object, found ${excerpt(asText(row), 40)}`);
    const sorted = sorter.sort(given);
    const { fields, own, source } = sorted;
    if (!("answer" in fields) && "plain_answer" in fields) fields.answer = fields.plain_answer;
    else if ("plain_answer" in fields && "expected" in fields) {
      own.original_answer = fields.plain_answer;
    } else if ("plain_answer" in fields) {
      fields.expected = fields.plain_answer;
      if (!warned) {
        warn(
          `Reading "${source("answer")}" as the agent's answer, and "${
            source("plain_answer")
          }" as the right one.`,
        );
      }
      warned = true;
    }
    answered ||= transcript !== undefined || "answer" in fields || "messages" in fields ||
      Array.isArray(fields.task);
    return draftOf(sorted, transcript, context);
  });
  if (rows.length > 0 && sorter.problems.length > 0) throw refusal(action, sorter.problems);
  if (!answered && sorter.keys.length > 0) {
    throw refusal(action, [
      "it is in no known format, and has no column for the agent's answer (answer, output, response) " +
      `or its messages. Its columns are ${sorter.keys.slice(0, 30).join(", ")}`,
    ]);
  }
  if (table && joined.length === rows.length) {
    typeOwnColumns(drafts.map((draft) => Object(draft).case), table, sorter.ownColumns);
  }
  return { drafts, place: (index) => place(joined[index].index) };
}

function draftOf(row: SortedRow, logged: Transcript | undefined, context: RowContext): Draft {
  const { cells } = context;
  const facts = readFacts(row, cells);
  const { answer: given, tool_calls: calls, final_state: state } = row.fields;
  const fields: Fields = {};
  for (const field in row.fields) if (!(field in FACT_ALIASES)) fields[field] = row.fields[field];

  const spoken = logged ??
    inColumn(row.source("messages"), () => conversationOf(row.fields, cells));
  if (spoken) {
    // The system prompt is the agent's own, so agents with different ones still share a case.
    const [task = NOT_RECORDED, ...turns] = spoken.said("user").filter((text) =>
      text.trim() !== ""
    );
    if (typeof fields.task !== "string" || fields.task.trim() === "") {
      Object.assign(fields, { task, turns: turns.length > 0 ? turns : undefined });
    }
    fields.system = undefined;
  } else if (given === undefined && facts.failure_class === undefined) {
    throw new Error("it has neither an answer nor messages");
  }
  const testCase = readRow({ ...row, fields }, context);
  testCase.task ??= NOT_RECORDED;
  const draft: Draft = {
    ...facts,
    case: testCase,
    transcript: spoken ?? new Transcript(),
    evidence: spoken?.evidence ?? [],
  };
  const { transcript } = draft;
  if (!spoken) {
    draft.steps ??= null;
    readMessages(transcript, [testCase.history ?? []].flat().filter(isMessage)).say(
      "user",
      String(testCase.task),
    );
  }
  if (calls !== undefined && calls !== null && transcript.calls.length === 0) {
    inColumn(row.source("tool_calls"), () => addCalls(draft, calls));
  }
  if (given !== undefined && given !== null && !isModelOutput(given) && !(spoken && given === "")) {
    draft.answer = cells ? unguardText(asText(given)) : asText(given);
    if (transcript.answer !== draft.answer) transcript.say("assistant", draft.answer);
  }
  if (state) draft.state = inColumn(row.source("final_state"), () => stateOf(state));
  return draft;
}

function isModelOutput(value: unknown): boolean {
  return isReply(value) ||
    (Array.isArray(value)
      ? value.length > 0 && value.every(isMessage)
      : isMessage(value) && "content" in value && value.role === "assistant");
}

/** The conversation in a row's messages, or in its input and output as the Responses API has them. */
function conversationOf(
  { messages, task, answer, system, model }: Fields,
  cells?: Cells,
): Transcript | undefined {
  const output = isModelOutput(answer) ? answer : undefined;
  const listed = typeof messages !== "string"
    ? messages
    : cells && messages.trim() === ""
    ? undefined
    : parseLiteral(messages) ?? [messages].map(readStructure);
  const input = listed ??
    (output || (answer === undefined && Array.isArray(task)) ? task ?? [] : undefined);
  if (input === undefined) return undefined;
  const transcript = new Transcript();
  transcript.say("system", textOf(system ?? ""));
  const asked = Array.isArray(input) &&
    input.some((message) => /^(user|human)$/i.test(Object(message).role ?? Object(message).type));
  if (listed && !asked && typeof task === "string") transcript.say("user", task);
  readMessages(transcript, input);
  if (isReply(output)) readReply(transcript, { model, ...output });
  else if (output) readMessages(transcript, [output].flat());
  return transcript;
}

/** A column of calls: a count, names, or calls written as a case's are. */
function addCalls(draft: Draft, given: unknown): void {
  if (/^\d+(\.0)?$/.test(asText(given).trim())) {
    draft.tool_calls = Number(given);
    return;
  }
  for (const group of [typeof given === "string" ? readCalls(given) : given].flat()) {
    const tool_calls = [group].flat().map((call) =>
      typeof call === "string" ? { name: call } : call
    );
    readMessages(draft.transcript, [{ role: "assistant", tool_calls }]);
  }
  draft.evidence = draft.transcript.evidence;
}

function stateOf(given: unknown): JsonObject {
  const state = toJson(typeof given === "string" ? readStructure(given) : given);
  if (isObject(state)) return state;
  throw new Error("expected an object");
}
