"""The suite for a firmware with NanoZone."""

from realmcheck.conformance.designs import count_steps
from realmcheck.conformance.leaks import leak_in_words
from realmcheck.conformance.nanozone import layout, lower, model, walks
from realmcheck.conformance.nanozone.accesses import accesses
from realmcheck.conformance.nanozone.judge import judge_for
from realmcheck.conformance.suite import Suite

SUITE = Suite(
    model=layout.MODEL,
    design=layout.MODEL,
    takes=layout.fits,
    generate=lambda _, progress: walks.generate(progress),
    sized_by_header=False,
    stimuli=lambda trace, _: lower.stimuli(trace),
    conditions=lambda _: model.CONDITIONS,
    judge=judge_for,
    consequence=lambda events: leak_in_words(accesses(events)),
    describe=lambda traces, _, result: count_steps(traces, model.CONDITIONS, result),
)
