"""Every skill as a typed method."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

from gateway.bridge import answers as a
from gateway.bridge.declaring import PREFIX
from gateway.bridge.skills import BY_NAME
from openbiliclaw.integrations.openclaw import requests as r
from openbiliclaw.integrations.openclaw.services import (
    OpenClawAdapterServices,
    build_openclaw_adapter_services,
)

T = TypeVar("T")


@dataclass
class OpenClawAdapter:
    services: OpenClawAdapterServices

    async def sync_account(self) -> a.SyncAccountResponse:
        return await self._run("sync_account", a.SyncAccountResponse)

    async def get_profile(self) -> a.ProfileResponse:
        return await self._run("get_profile", a.ProfileResponse)

    async def get_capabilities(self) -> a.CapabilitiesResponse:
        return await self._run("get_capabilities", a.CapabilitiesResponse)

    async def recommend(
        self,
        *,
        limit: int = 5,
        refresh_if_needed: bool = False,
        realtime: bool = False,
        source_platform: str = "",
        excluded_item_ids: Sequence[str] = (),
    ) -> a.RecommendationResponse:
        return await self._run(
            "recommend",
            a.RecommendationResponse,
            limit=limit,
            refresh_if_needed=refresh_if_needed,
            realtime=realtime,
            source_platform=source_platform,
            excluded_item_ids=excluded_item_ids,
        )

    async def reshuffle(
        self, *, limit: int = 5, source_platform: str = "", excluded_item_ids: Sequence[str] = ()
    ) -> a.RecommendationResponse:
        return await self._run(
            "reshuffle",
            a.RecommendationResponse,
            limit=limit,
            source_platform=source_platform,
            excluded_item_ids=excluded_item_ids,
        )

    async def append_recommendations(
        self, *, limit: int = 10, source_platform: str = "", excluded_item_ids: Sequence[str] = ()
    ) -> a.RecommendationResponse:
        return await self._run(
            "append_recommendations",
            a.RecommendationResponse,
            limit=limit,
            source_platform=source_platform,
            excluded_item_ids=excluded_item_ids,
        )

    async def submit_feedback(self, request: r.FeedbackRequest) -> a.FeedbackResponse:
        return await self._run("submit_feedback", a.FeedbackResponse, **asdict(request))

    async def get_delight(self) -> a.DelightResponse:
        return await self._run("get_delight", a.DelightResponse)

    async def respond_delight(self, request: r.DelightFeedbackRequest) -> a.DelightFeedbackResponse:
        return await self._run("respond_delight", a.DelightFeedbackResponse, **asdict(request))

    async def get_runtime_status(self) -> a.RuntimeStatusResponse:
        return await self._run("get_runtime_status", a.RuntimeStatusResponse)

    async def get_activity_feed(self, *, limit: int = 10, before: str = "") -> a.ActivityFeedResponse:
        return await self._run("get_activity_feed", a.ActivityFeedResponse, limit=limit, before=before)

    async def get_platform_availability(self) -> a.PlatformAvailabilityResponse:
        return await self._run("get_platform_availability", a.PlatformAvailabilityResponse)

    async def chat(self, request: r.ChatRequest) -> a.ChatResponse:
        return await self._run("chat", a.ChatResponse, **asdict(request))

    async def get_chat_history(
        self, *, session: str = "openclaw", scope: str = "", limit: int = 50
    ) -> a.ChatHistoryResponse:
        return await self._run(
            "get_chat_history", a.ChatHistoryResponse, session=session, scope=scope, limit=limit
        )

    async def get_next_probe(self) -> a.InterestProbeResponse:
        return await self._run("next_probe", a.InterestProbeResponse)

    async def respond_interest_probe(
        self, request: r.InterestProbeFeedbackRequest
    ) -> a.InterestProbeFeedbackResponse:
        return await self._run("respond_interest_probe", a.InterestProbeFeedbackResponse, **asdict(request))

    async def get_next_avoidance_probe(self) -> a.AvoidanceProbeResponse:
        return await self._run("next_avoidance_probe", a.AvoidanceProbeResponse)

    async def respond_avoidance_probe(
        self, request: r.AvoidanceProbeFeedbackRequest
    ) -> a.AvoidanceProbeFeedbackResponse:
        return await self._run("respond_avoidance_probe", a.AvoidanceProbeFeedbackResponse, **asdict(request))

    async def get_profile_edit_state(self) -> a.ProfileEditStateResponse:
        return await self._run("get_profile_edit_state", a.ProfileEditStateResponse)

    async def edit_profile(self, request: r.ProfileEditRequest) -> a.ProfileEditResponse:
        return await self._run("edit_profile", a.ProfileEditResponse, **asdict(request))

    async def save_local(self, request: r.SavedItemRequest) -> a.SavedItemResponse:
        return await self._run("save_local", a.SavedItemResponse, **asdict(request))

    async def remove_saved(self, request: r.SavedRemoveRequest) -> a.SavedRemoveResponse:
        return await self._run("remove_saved", a.SavedRemoveResponse, **asdict(request))

    async def list_saved(self, *, list_kind: str, limit: int = 50) -> a.SavedListResponse:
        return await self._run("list_saved", a.SavedListResponse, list_kind=list_kind, limit=limit)

    async def sync_saved(self, request: r.SavedSyncRequest) -> a.SavedSyncResponse:
        return await self._run("sync_saved", a.SavedSyncResponse, **asdict(request))

    async def _run(self, name: str, shape: type[T], /, **payload: object) -> T:
        answer = await self.services.answer(BY_NAME[PREFIX + name], payload)
        assert isinstance(answer, shape)
        return answer


def build_openclaw_adapter(
    *, services: OpenClawAdapterServices | None = None, home: Path | str | None = None
) -> OpenClawAdapter:
    return OpenClawAdapter(services or build_openclaw_adapter_services(home=home))
