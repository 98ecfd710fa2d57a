"""The profile's only writer. It draws the profile again from each new taste."""

from functools import partial

from actors.contracts.news import ProfileUpdated
from actors.contracts.surroundings import Surroundings
from actors.soul.interests import Profile, draw_profile
from actors.taste.learner import Learner
from actors.taste.ranker import Taste
from supervision.latest import Latest, wait_for_change, wait_until
from supervision.supervisor import Started


class Profiler:
    def __init__(self, around: Surroundings, learner: Learner) -> None:
        self.profile = Latest(Profile())
        self._around = around
        self._learner = learner
        self._drawn_from: Taste | None = None

    async def current(self) -> Profile:
        """The profile once everything recorded so far has been learned."""
        await self._learner.learn()
        await wait_until(lambda: self._drawn_from is self._learner.taste.value, self.profile)
        return self.profile.value

    async def run(self, started: Started) -> None:
        world = self._around.world
        while True:
            taste = self._learner.taste.value
            profile = await world.blocking(partial(draw_profile, taste, world.now()), abandon_on_cancel=True)
            if profile.position != self.profile.value.position:
                self._around.news.publish(ProfileUpdated())
            self._drawn_from = taste
            self.profile.publish(profile)
            started()
            await wait_for_change(self._learner.taste, since=(taste,))
