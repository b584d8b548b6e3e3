"""Reads `vktally export --table calls`."""

import json

import harness


def read_calls(capture, *options):
    """The rows as dictionaries, in a list that has of(), one() and column()."""
    output = harness.tool("export", "--table", "calls", "-f", "jsonl", *options, capture).stdout
    return harness.Rows(json.loads(line) for line in output.splitlines())
