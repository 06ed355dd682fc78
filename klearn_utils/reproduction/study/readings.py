"""The ways to read TAC's ratings, which differ in who is ranked and in what a word outside the source costs."""

from enum import StrEnum


class Reading(StrEnum):
    """A rebuilt source holds every word of every system, but not of every person, so only the first is unbiased."""

    SYSTEMS = "systems alone"
    SMOOTHED = "with people, absent words smoothed"  # against people
    SKIPPED = "with people, absent words skipped"  # for people
    THEIR_STEPS = "the authors' steps"  # says whether a published number comes out, and decides no verdict


WITH_PEOPLE = (Reading.SMOOTHED, Reading.SKIPPED)
