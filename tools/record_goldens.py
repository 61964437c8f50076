"""Record Octave's answers for `treeport verify --recorded`: python tools/record_goldens.py

Run it after a change to a .m file, which makes the recordings stale. It saves nothing unless
the port agrees with Octave, and never touches the goldens from the original code.
"""

import sys

from treeport.checks.check import Reference
from treeport.checks.verification import CHECKS, recording_of, run_check
from treeport.parity import Octave, Recorder

EXAMPLES, SEED = 40, 1


def main() -> None:
    reference, recorders = Reference(), []
    with Octave(reference.path) as octave:
        for check in CHECKS:
            print(check.name, file=sys.stderr)
            recorders.append(Recorder(octave, recording_of(check)))
            tally = run_check(check, recorders[-1], reference, EXAMPLES, SEED)
            if tally.mismatches:
                sys.exit(f"Nothing was saved, since {check.name} mismatches:\n{tally.explanation}")
    for recorder in recorders:
        recorder.save()
    print(f"Recorded {len(recorders)} checks with Octave {octave.version}.")


if __name__ == "__main__":
    main()
