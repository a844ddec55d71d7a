"""Generated SKILL.md texts, the same on every run."""

import math
import random
from statistics import NormalDist

VERBS = [
    "Read",
    "Check",
    "Run",
    "Update",
    "Summarise",
    "Validate",
    "Compare",
    "Record",
    "Reject",
    "Retry",
    "Split",
    "Quote",
]
NOUNS = ["schema", "test suite", "changelog", "invoice", "query plan", "café menu", "`config.yaml`", "diff"]
TAILS = ["before you edit", "and report gaps", "unless it is empty", "→ then stop", "with `--dry-run`"]


def skill_versions(skill: int, count: int, size: int | None = None) -> list[str]:
    """Return `count` successive SKILL.md texts; each rewrites about three lines of the one before.

    Any 200 consecutive skills have log-normal sizes (p50 4.5 KB, p99 near 65 KB), capped at 95 KB
    because MLflow's prompts stop at 100,000 characters. Skill 0 has the median size.
    """
    rng = random.Random(skill)
    z = NormalDist().inv_cdf(((skill * 73 + 100) % 200 + 0.5) / 200)
    left = size or min(95_000, int(4_500 * math.exp(1.148 * z)))

    def bullet() -> str:
        verb, noun, other, tail = map(rng.choice, (VERBS, NOUNS, NOUNS, TAILS))
        return f"- {verb} the {noun} against the {other} #{rng.randrange(10_000)} {tail}."

    lines: list[str] = []
    while left > 130 or len(lines) < 2:
        heading = f"\n## {rng.choice(VERBS)} the {rng.choice(NOUNS)}\n"
        code = f'\n```bash\npython scripts/run.py "{{{{ input }}}}" -n {left}\n```'
        lines.append({0: heading, 15: code, 16: heading}.get(len(lines) % 32) or bullet())
        left -= len(lines[-1].encode()) + 1
    bullets = [i for i, line in enumerate(lines) if line.startswith("- ")]
    head = f"---\nname: skill-{skill}\ndescription: Use when asked about the {rng.choice(NOUNS)}.\n"
    texts = []
    for version in range(1, count + 1):
        texts.append(f'{head}metadata:\n  revision: "{version}"\n---\n\n# Skill {skill}\n' + "\n".join(lines) + "\n")
        for i in rng.choices(bullets, k=3):
            lines[i] = bullet()
    return texts
