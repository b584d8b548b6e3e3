"""Random valid programs, every scope of which is compared with the model."""

import pytest

from apps.generator import PROGRAMS_PER_PROCESS, check_programs, variant

# One process for each variant of features and detail.
FIRST_SEEDS = [process * PROGRAMS_PER_PROCESS for process in (0, 1, 2, 3, 4, 5, 22)]


def describe(first):
    detail, features = variant(first)
    return "-".join((detail, *features))


@pytest.mark.parametrize("first", FIRST_SEEDS, ids=describe)
def test_random_programs_agree_with_the_model(vulkan, first):
    scopes = check_programs(vulkan, range(first, first + 60))
    assert scopes > 60
