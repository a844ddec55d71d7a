"""detect-secrets, set up for prose. Nothing is sent to a provider to verify a secret."""

import re
from collections.abc import Generator, Mapping
from typing import Any

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.filters.heuristic import is_potential_uuid, is_sequential_string
from detect_secrets.plugins.base import BasePlugin, RegexBasedDetector
from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString
from detect_secrets.plugins.keyword import CONFIG_DENYLIST_REGEX_TO_GROUP, KeywordDetector

MIN_VALUE_ENTROPY = 3.5
MAX_KEYWORD_CHARS = 160
RANDOM_VALUE = re.compile(r"(?=[\w+/=-]*\d)[A-Za-z\d+/=_-]{20,}")
# On their own these fire on hashes, on prose about passwords, and on addresses.
NOISY = {
    "Base64HighEntropyString",
    "HexHighEntropyString",
    "KeywordDetector",
    "IPPublicDetector",
    "ArtifactoryDetector",
}


class NewerTokens(RegexBasedDetector):
    """Formats that the library does not know: Anthropic, fine-grained GitHub, Google and Hugging Face."""

    secret_type = "API token"
    denylist = [re.compile(r"\b(?:sk-ant-[\w-]{40,}|github_pat_\w{60,}|AIza[\w-]{35}|hf_[A-Za-z\d]{34})")]


class RandomValueOfKeyword(KeywordDetector):
    secret_type = "A random value given as a key or password"

    def analyze_string(self, string: str, *_: Any, **__: Any) -> Generator[str, None, None]:
        for found in super().analyze_string(string[:MAX_KEYWORD_CHARS], CONFIG_DENYLIST_REGEX_TO_GROUP):
            value = match[0] if (match := RANDOM_VALUE.match(found)) else ""
            random = Base64HighEntropyString().calculate_shannon_entropy(value) >= MIN_VALUE_ENTROPY
            if random and not is_sequential_string(value) and not is_potential_uuid(value):
                yield value


_CLASSES: Mapping[str, type[BasePlugin]] = get_mapping_from_secret_type_to_class()
# A line is named for the first detector that fires on it, so the vaguest comes last.
DETECTORS = [
    *(detector() for detector in _CLASSES.values() if detector.__name__ not in NOISY),
    NewerTokens(),
    RandomValueOfKeyword(),
]
