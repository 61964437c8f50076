"""Prove that a Python port gives the same bits as the MATLAB code does in GNU Octave."""

from treeport.lazy import lazy_exports

# Lazy, because pytest imports the plugin below this package in every test run.
__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "assertion": ["assert_parity"],
        "comparison": ["Mismatch", "compare"],
        "errors": [
            *("OctaveCrash", "OctaveError", "OctaveNotFound", "OctaveTimeout"),
            *("ParityError", "RecordingError", "UnsupportedValue"),
        ],
        "octave": ["Octave"],
        "recording": ["Recorder", "Replayer"],
        "values": ["CharArray", "MatlabObject", "StructArray"],
    },
)
