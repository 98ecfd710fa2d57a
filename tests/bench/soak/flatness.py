"""The rule: past the warm-up, the median of the last third may exceed that of the first by only so much."""

from statistics import median

WARM_UP = 0.25
ALLOWED_GROWTH = {"memory_mb": 5, "descriptors": 2, "threads": 2}


def judge(samples):
    """Figures for each measure, and a sentence for each that grew."""
    settled = samples[round(len(samples) * WARM_UP) :]
    third, figures, failures = max(1, len(settled) // 3), {}, []
    for measure, allowed in ALLOWED_GROWTH.items():
        values = [sample[measure] for sample in settled]
        early, middle, late = median(values[:third]), median(values[third:][:third]), median(values[-third:])
        figures[measure] = {"thirds": [early, middle, late], "least": min(values), "most": max(values)}
        if late - early > allowed:
            failures.append(f"{measure} grew from {early} to {late}")
    return figures, failures
