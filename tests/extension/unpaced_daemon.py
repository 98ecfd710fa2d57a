"""The real program, without the half minute that some sites are given between two pages."""

import runpy

from attrs import evolve

from actors import tree

if __name__ == "__main__":
    sources = [evolve(one, pacing=evolve(one.pacing, gap_s=0)) for one in tree.built_in_sources()]
    tree.built_in_sources = lambda: sources
    runpy.run_module("openbiliclaw", run_name="__main__")
