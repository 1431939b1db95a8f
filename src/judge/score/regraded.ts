// A score's details end with a note where 0.1.0 gave the other verdict. That is how the fact is
// stored, and how it reaches the verdict and the gate.

/** A pass or a fail, and why. */
interface Noted {
  passed: boolean;
  details?: string | null;
}

const NOTES = ["[0.1.0 failed this]", "[0.1.0 passed this]"];

/** A finding, with a note if it was the other way before grading was corrected. */
export function noteRegrading<Finding extends Noted>(finding: Finding, before: boolean): Finding {
  if (finding.passed === before) return finding;
  return { ...finding, details: `${finding.details ?? ""} ${NOTES[Number(before)]}`.trimStart() };
}

/** Whether a finding passed before grading was corrected. */
export function passedBefore({ passed, details }: Noted): boolean {
  return details?.endsWith(NOTES[Number(!passed)]) ? !passed : passed;
}

/** A finding with the verdict and the score that it had then. */
export function asBefore<Finding extends Noted & { score: number }>(finding: Finding): Finding {
  const passed = passedBefore(finding);
  return passed === finding.passed ? finding : { ...finding, passed, score: Number(passed) };
}

/** A finding's details, less that note. */
export function ownDetails(finding: Noted): string | null {
  const { passed, details = null } = finding;
  return passedBefore(finding) === passed
    ? details
    : details!.slice(0, -NOTES[0].length).trimEnd() || null;
}
