import pytest

from benchmarks.experiments.compaction import FACTS, canary, grade, run, summary, survived


@pytest.mark.parametrize(
    ("parts", "counts"),
    [
        ([summary(1), *FACTS], True),
        ([summary(1), *FACTS[1:]], False),
        ([summary(1), FACTS[0][:-3], *FACTS[1:]], False),
        ([summary(0), *FACTS], False),
        ([summary(11), *FACTS], False),
        ([canary(1), summary(1), *FACTS], False),
    ],
    ids=["all", "one lost", "one cut short", "not compacted", "another summary", "the old window is still there"],
)
def test_a_boundary_counts_only_if_the_window_was_emptied_and_all_ten_facts_are_whole(parts, counts):
    assert survived([grade("\n".join(parts), 1)]) == counts


def test_a_fact_sent_twice_is_counted():
    assert grade(" ".join([summary(0), *FACTS, FACTS[0]]), 0) == (True, 10, 1)


@pytest.mark.client
@pytest.mark.parametrize(("with_hooks", "facts"), [(True, 10), (False, 0)])
def test_facts_cross_a_compaction_of_the_real_client_only_with_the_hooks(with_hooks, facts):
    assert run(1, with_hooks) == [(True, facts, 0)]
