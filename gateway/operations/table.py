"""The operation table. It loads without importing any actor."""

from typing import Any

from gateway.operations import access_shapes as x
from gateway.operations import archive_shapes as f
from gateway.operations import backup_shapes as ba
from gateway.operations import browser_shapes as b
from gateway.operations import channel_shapes as g
from gateway.operations import chat_shapes as d
from gateway.operations import client_shapes as n
from gateway.operations import config_shapes as c
from gateway.operations import console_shapes as a
from gateway.operations import delivery_shapes as y
from gateway.operations import history_shapes as h
from gateway.operations import install_shapes as i
from gateway.operations import lesson_shapes as j
from gateway.operations import memory_shapes as m
from gateway.operations import report_shapes as q
from gateway.operations import review_shapes as v
from gateway.operations import run_shapes as r
from gateway.operations import saved_shapes as k
from gateway.operations import shapes as s
from gateway.operations import skill_shapes as t
from gateway.operations import social_shapes as so
from gateway.operations import soul_shapes as p
from gateway.operations import source_shapes as o
from gateway.operations import sync_shapes as z
from gateway.operations import usage_shapes as u
from gateway.operations import video_shapes as e
from gateway.operations import write_shapes as w
from gateway.operations.operation import Access, Effect, Operation

OPERATIONS: dict[str, Operation] = {}


def _add(operation: Operation) -> Operation:
    return OPERATIONS.setdefault(operation.name, operation)


def _get(
    name: str, path: str, request: type, response: type, effect: Effect = Effect.READS, **more: Any
) -> Operation:
    return _add(Operation("GET", name, path, request, response, effect, **more))


def _post(
    name: str, path: str, request: type, response: type, effect: Effect = Effect.WRITES, **more: Any
) -> Operation:
    return _add(Operation("POST", name, path, request, response, effect, **more))


def _letting_in(name: str, path: str, request: type) -> Operation:
    return _post(name, path, request, x.Network, access=Access.OWN_PAGE)


def _channels(name: str, path: str, request: type, response: type = g.Channels, **more: Any) -> Operation:
    return _post(f"channels.{name}", f"/channels{path}", request, response, access=Access.OWN_PAGE, **more)


def _put(name: str, path: str, request: type, response: type, **more: Any) -> Operation:
    return _add(Operation("PUT", name, path, request, response, Effect.WRITES, **more))


def _chat(name: str, method: str, path: str, request: type, response: type) -> Operation:
    effect = Effect.READS if method == "GET" else Effect.WRITES
    return _add(Operation(method, name, f"/chat{path}", request, response, effect, has_coded_errors=True))


PING = _get("status.ping", "/ping", s.Nothing, s.Pong, access=Access.PUBLIC)
HEALTH = _get("status.health", "/health", s.Nothing, s.Health, access=Access.PUBLIC)
STATUS = _get("status.runtime_status", "/runtime-status", s.Nothing, s.RuntimeStatus)
BACKGROUND = _get("status.background", "/runtime-status/background", s.Nothing, n.Background)
ACTORS = _get("status.actors", "/actors", s.Nothing, s.Actors)
BACKUP = _post("backups.make", "/backup", ba.BackupRequest, ba.BackedUp, Effect.READS, access=Access.OWNER)
STOP = _post("status.stop", "/stop", s.Nothing, s.Done, access=Access.OWNER)
RESTART_ACTOR = _post("console.restart", "/actors/restart", a.ActorName, s.Done)
LOAD = _get("console.load", "/console/load", s.Nothing, a.Load)
FUNNEL = _get("console.funnel", "/console/funnel", a.FunnelRequest, a.Funnel)
CHECK = _post("checks.check", "/checks", s.CheckRequest, s.Checks, Effect.READS)
SET_LANGUAGE = _post("preferences.set_language", "/language", s.Language, s.Done)
ADVENTURE = _get("preferences.adventure", "/adventure", s.Nothing, s.Adventure)
SET_ADVENTURE = _post("preferences.set_adventure", "/adventure", s.Adventure, s.Adventure)

CONFIG = _get("config.show", "/config", s.Nothing, c.Config)
SAVE_CONFIG = _put("config.save", "/config", c.ConfigPatch, c.ConfigSaved, status=202, invalid_status=400)
MEND_CONFIG = _post("config.mend", "/config/mend", c.MendRequest, c.Config, access=Access.OWN_PAGE)
TEST_MODEL = _post("models.try_out", "/config/probe-service", c.Draft, c.Trial, Effect.READS)
LIST_MODELS = _post("models.on_offer", "/config/discover-models", c.Draft, c.ModelsOnOffer, Effect.READS)
LAN_ADDRESS = _get("access.lan_address", "/qr-info", s.Nothing, x.LanAddress, access=Access.PUBLIC)
NETWORK = _get("access.show", "/network", s.Nothing, x.Network, access=Access.OWN_PAGE)
SWITCH_PASSWORD = _post(
    "access.switch_password",
    "/auth/admin",
    x.PasswordSwitch,
    x.PasswordState,
    access=Access.LOCAL,
    invalid_status=400,
)
SWITCH_NETWORK = _letting_in("access.switch_network", "/network", x.NetworkSwitch)
SWITCH_ORIGIN = _letting_in("access.switch_origin", "/network/origins", x.OriginSwitch)
END_SESSION = _letting_in("access.end_session", "/network/sessions/end", x.SessionChoice)
PAIR = _letting_in("access.pair", "/extension/pair", x.Named)
ADD_KEY = _post("access.add_key", "/extension/keys", x.KeyRequest, x.NewKey, access=Access.OWNER)
REVOKE_KEY = _letting_in("access.revoke_key", "/extension/keys/revoke", x.Named)
USAGE = _get("usage.by_day", "/usage", u.UsageRequest, u.Usage)
TRACES = _get("usage.latest_calls", "/traces", u.TracesRequest, u.Traces)
TRACE = _get("usage.one_call", "/trace", s.RowId, u.Trace)
RUNS_REPORT = _get("runs.report", "/traces/report", r.ReportRequest, r.Report)

AUTOSTART = _get("autostart.status", "/autostart-status", s.Nothing, i.Autostart)
SET_AUTOSTART = _post(
    "autostart.apply", "/autostart/apply", i.AutostartSwitch, i.Autostart, access=Access.LOCAL
)
UPDATE_STATUS = _get("project.update_status", "/update-status", s.Nothing, n.UpdateStatus)
CHECK_UPDATE = _post("project.check_update", "/update/check", s.Nothing, n.UpdateStatus, Effect.READS)
APPLY_UPDATE = _post(
    "project.apply_update", "/update/apply", s.Nothing, n.UpdateStatus, Effect.READS, status=409
)
PROJECT_STATS = _get("project.stats", "/project-stats", s.Nothing, n.ProjectStats, access=Access.PUBLIC)
# What is answered while the settings are unreadable.
WHILE_DEGRADED = (
    BACKUP,
    PING,
    HEALTH,
    STATUS,
    ACTORS,
    CONFIG,
    SAVE_CONFIG,
    MEND_CONFIG,
    TEST_MODEL,
    LIST_MODELS,
    AUTOSTART,
    SET_AUTOSTART,
    UPDATE_STATUS,
    CHECK_UPDATE,
    APPLY_UPDATE,
    PROJECT_STATS,
    LAN_ADDRESS,
    STOP,
    SWITCH_PASSWORD,
)

CURRENT_PAGE = _get("feed.current_page", "/recommendations", s.PageRequest, s.Recs, Effect.WRITES)
RESHUFFLE = _post("feed.reshuffle", "/recommendations/reshuffle", s.BatchRequest, s.Recs)
APPEND = _post("feed.append", "/recommendations/append", s.BatchRequest, s.Recs)
AVAILABILITY = _get("feed.availability", "/recommendations/platform-availability", s.Nothing, s.Availability)
FEEDBACK = _post("feed.feedback", "/feedback", s.FeedbackRequest, s.FeedbackReceipt)
CLICK = _post("feed.click", "/recommendation-click", s.ClickRequest, s.ClickReceipt)
SEARCH_CARDS = _post("card_search.search", "/recommendations/search", h.SearchRequest, h.Matches)
HISTORY = _get("history.listing", "/content-history", h.HistoryRequest, h.History)
RESTORE = _post("history.restore", "/content-history/restore", h.RestoreRequest, h.Restored)
ACTIVITY = _get("activity.feed", "/activity-feed", n.ActivityRequest, n.Activity)

DELIGHTS = _get("delights.pending", "/delight/pending-batch", y.DelightsRequest, y.Delights)
ANSWER_DELIGHT = _post("delights.respond", "/delight/respond", y.DelightResponse, y.DelightAnswer)
DELIGHT_SENT = _post("delights.mark_sent", "/delight/sent", y.DelightName, y.DelightAnswer)
NOTIFICATION = _get("delights.notification", "/notifications/pending", s.Nothing, y.PendingNotification)
PICKS = _get("picks.of_day", "/picks", y.PicksRequest, y.Picks)
PICK_NOW = _post("picks.make_now", "/picks", s.Nothing, y.Picks)
PICKS_FEED = _get("picks.feed_address", "/picks/feed", s.Nothing, y.FeedAddress)
SWITCH_PICKS_FEED = _post("picks.switch_feed", "/picks/feed", y.FeedSwitch, y.FeedAddress)
NEW_FINDS = _get("picks.new_finds", "/new-finds", s.Nothing, y.NewFinds)
FINDS_SEEN = _post("picks.note_look", "/new-finds/seen", s.Nothing, y.NewFinds)
COLLECTIONS = _get("picks.collections", "/collections", s.Nothing, y.Collections)
COLLECT_NOW = _post("picks.collect_now", "/collections", s.Nothing, y.Collections)

REFRESH = _post("discovery.refresh", "/recommendations/refresh", s.Nothing, s.Refreshing)
DISCOVER = _post("discovery.discover", "/discover", s.DiscoverRequest, s.Discovered)
WRITE_REASONS = _post("discovery.write_reasons", "/recommendations/reasons", s.Nothing, s.Done)
REVIEW = _get("review.show", "/discovery/review", s.Nothing, v.Review)
UPLOADS = _get("review.new_uploads", "/discovery/uploads", s.Nothing, v.Uploads)
UPLOADS_READ = _post("review.mark_read", "/discovery/uploads/read", s.Nothing, v.Uploads)
DRY_RUN = _post("review.dry_run", "/discovery/dry-run", v.DryRunRequest, v.DryRun)

EVENTS = _post("events.record", "/events", s.EventBatch, s.EventReceipts)
INTERESTS = _get("profile.interests", "/interests", s.Nothing, s.Interests)
ADD_INTERESTS = _post("profile.add_interests", "/interests", s.InterestsRequest, s.Interests)
REMOVE_INTERESTS = _post("profile.remove_interests", "/interests/remove", s.InterestsRequest, s.Interests)
EVALUATE = _post("evaluation.evaluate", "/evaluate", s.Nothing, s.Evaluation, Effect.READS)
IMPORT = _post("files.import_file", "/import", s.ImportRequest, s.Imported, access=Access.OWNER)
EXPORT = _post("files.export", "/export", s.ExportRequest, s.ExportPage, Effect.READS, access=Access.OWNER)

INIT_STATUS = _get("set_up.status", "/init-status", s.Nothing, p.InitStatus)
INIT = _post("set_up.start", "/init", p.InitRequest, p.InitStatus, status=202, access=Access.LOCAL)

PROFILE = _get("summary.summary", "/profile-summary", p.SummaryRequest, p.Summary)
PENDING_UPDATE = _get("summary.pending_update", "/cognition-updates/pending", s.Nothing, p.PendingUpdate)
UPDATE_SEEN = _post("summary.mark_seen", "/cognition-updates/seen", s.RowId, p.Seen)
EVIDENCE = _get("happenings.evidence", "/profile/evidence", p.EvidenceRequest, p.Happenings)
TIMELINE = _get("happenings.timeline", "/profile/timeline", s.Nothing, p.Timeline)
EDIT_STATE = _get("corrections.edit_state", "/profile/edit-state", s.Nothing, p.EditState)
EDIT_PROFILE = _post("corrections.edit", "/profile/edit", p.EditRequest, p.Edited)
VERDICT = _post("corrections.give_verdict", "/profile/verdict", p.VerdictRequest, s.Done)
UNDO = _post("corrections.undo", "/profile/undo", s.RowId, s.Done)
REFLECT = _post("corrections.reflect", "/profile/reflect", p.ReflectRequest, p.Reflected)

PROBES = _get("probes.interests_pending", "/interest-probes/pending", s.Nothing, p.Probes)
AVOIDANCES = _get("probes.avoidances_pending", "/avoidance-probes/pending", s.Nothing, p.Probes)
NEXT_PROBE = _post("probes.next_interest", "/interest-probes/next", s.Nothing, n.NextQuestion)
NEXT_AVOIDANCE = _post("probes.next_avoidance", "/avoidance-probes/next", s.Nothing, n.NextQuestion)
ANSWER_PROBE = _post("probes.respond_to_interest", "/interest-probes/respond", p.ProbeResponse, p.ProbeAnswer)
ANSWER_AVOIDANCE = _post(
    "probes.respond_to_avoidance", "/avoidance-probes/respond", p.ProbeResponse, p.ProbeAnswer
)

SAY = _chat("chat.say", "POST", "", d.NewTurn, d.Said)
SEND_TURN = _chat("chat.send", "POST", "/turns", d.NewTurn, d.Turn)
TURNS = _chat("chat.history", "GET", "/turns", d.TurnsRequest, d.Turns)
TURN = _chat("chat.one", "GET", "/turns/{turn_id}", d.TurnId, d.Turn)
FOLLOW_TURN = _chat("chat.follow", "GET", "/turns/{turn_id}/follow", d.FollowRequest, d.Turn)
RETRY_TURN = _chat("chat.retry", "POST", "/turns/{turn_id}/retry", d.TurnId, d.Turn)
DECIDE = _chat("chat.decide", "POST", "/turns/{turn_id}/changes", d.DeedAction, d.ActionOutcome)
TO_TALK_ABOUT = _chat(
    "confirmations.pending", "GET", "/pending-confirmations", d.PendingRequest, d.Confirmations
)
OPEN_TOPIC = _chat(
    "confirmations.open_one", "POST", "/pending-confirmations/{ref}/open", d.OpenRequest, d.Turn
)
CARD_ACTION = _chat("confirmations.act", "POST", "/cards/{turn_id}/action", d.CardAction, d.ActionOutcome)
ANSWER_QUESTION = _chat(
    "confirmations.answer", "POST", "/questions/{turn_id}/answer", d.QuestionAnswer, d.ActionOutcome
)
REPLY_CONTEXT = _chat("confirmations.context", "GET", "/contexts/{turn_id}", d.TurnId, d.Context)

ORIGINS = _get("forgetting.origins", "/forget/sources", s.Nothing, p.Origins)
PREVIEW_FORGET = _post("forgetting.preview", "/forget/preview", p.ForgetRequest, p.Forgotten, Effect.READS)
FORGET = _post("forgetting.forget", "/forget", p.ForgetRequest, p.Forgotten, Effect.DELETES)
SET_LEARNING = _post("forgetting.set_learning", "/learning", p.Learning, p.Learning)

SAVED = _get("saved.listing", "/saved/{kind}", k.ListRequest, k.Entries)
SAVED_KEYS = _get("saved.keys", "/saved", s.Nothing, k.Keys)
SAVED_STATUS = _get("saved.status", "/saved/{kind}/status", k.EntryName, k.State)
SAVE = _post("saved.save", "/saved/{kind}", k.SaveRequest, k.State)
UNSAVE = _post("saved.remove", "/saved/{kind}/remove", k.EntryName, k.State, Effect.DELETES)

WRITES = _get("writes.listing", "/writes", w.ListRequest, w.Writes)
PERMISSIONS = _get("writes.permissions", "/writes/permissions", s.Nothing, w.Permissions)
PERMIT = _post("writes.permit", "/writes/permissions", w.PermitRequest, w.Permissions, access=Access.OWN_PAGE)
CHECK_WRITE = _post("writes.check", "/writes/check", w.WriteId, w.Write)
DECLARE_UNDELIVERED = _post("writes.declare_undelivered", "/writes/undelivered", w.WriteId, w.Write)
COMMENT = _post("writes.comment", "/writes/comment", w.CommentRequest, w.Write)
MESSAGE = _post("writes.message", "/writes/message", w.MessageRequest, w.Write)

SOCIAL = _get("social.status", "/social", s.Nothing, so.Parts)
SET_UP_SOCIAL = _post("social.set_up", "/social/settings", so.SetUpRequest, so.Part, access=Access.OWN_PAGE)
PROBE_SOCIAL = _post("social.probe", "/social/probe", so.PartName, s.Done, Effect.READS)
SOCIAL_FEED = _get("social.read_feed", "/social/feed", so.FeedRequest, so.Feed)
PUBLISH = _post("social.publish", "/social/feed/publish", so.PublishRequest, w.Write)
REACT = _post("social.react", "/social/feed/react", so.ReactRequest, w.Write)
ADD_AUDIO = _post("social.add_audio", "/social/audio", so.AudioFile, so.Audio, access=Access.OWNER)
COVER_JOBS = _get("social.jobs", "/social/covers", s.Nothing, so.Jobs)
SUBMIT_COVER = _post("social.submit", "/social/covers", so.SubmitRequest, so.JobWrite)
POLL_COVER = _post("social.poll", "/social/covers/poll", so.JobName, so.Job)
CANCEL_COVER = _post("social.cancel", "/social/covers/cancel", so.CancelRequest, so.JobWrite)
REMOVE_COVERS = _post("social.remove", "/social/covers/remove", so.RemoveRequest, so.Jobs, Effect.DELETES)

SYNC_SAVED = _post("syncs.start", "/saved/{kind}/sync", z.SyncRequest, z.Batch)
SYNC_TASK = _get("syncs.task", "/saved-sync/tasks/{task_id}", z.TaskId, z.Batch)
AUTO_SYNC = _get("syncs.automatic", "/saved-sync/auto", s.Nothing, z.Automatic)
SWITCH_AUTO_SYNC = _post("syncs.switch_automatic", "/saved-sync/auto", z.AutomaticSwitch, z.Automatic)

VIDEO = _get("videos.details", "/videos/details", e.VideoRequest, e.Video)
HOME_FEED = _get("videos.home_feed", "/videos/home", e.HomeRequest, e.HomeFeed)
SUBTITLES = _get("videos.subtitles", "/videos/subtitles", e.SubtitlesRequest, e.Subtitles)
VIDEO_COMMENTS = _get("videos.comments", "/videos/comments", e.CommentsRequest, e.Comments)
VIDEO_REPLIES = _get("videos.replies", "/videos/replies", e.RepliesRequest, e.Comments)
STORYBOARD = _get("videos.storyboard", "/videos/storyboard", e.StoryboardRequest, e.Storyboard)
WORTH_IT = _post("videos.worth_it", "/videos/worth-it", e.WorthRequest, e.Worth)

ARCHIVE = _post("archives.add", "/archive", f.AddRequest, f.Task)
ARCHIVES = _get("archives.listing", "/archive", f.ListRequest, f.Tasks)
ARCHIVED = _get("archives.one", "/archive/task", f.TaskRequest, f.Page)
RETRY_ARCHIVE = _post("archives.retry", "/archive/retry", f.RetryRequest, f.Task)
SUPPLY_TEXT = _post("archives.supply_text", "/archive/text", f.TextRequest, f.Task)
REMOVE_ARCHIVE = _post("archives.remove", "/archive/remove", s.RowId, s.Done, Effect.DELETES)

REPORTS = _get("reports.listing", "/reports", s.Nothing, q.Reports)
REPORT = _post("reports.write", "/reports", q.ReportRequest, q.Report)

RECALL = _get("memory.search", "/memory/search", m.SearchRequest, m.Found)
OPEN_MEMORY = _get("memory.open_one", "/memory/open", m.OpenRequest, m.Opened)
ASSOCIATE = _post("memory.associate", "/memory/associations", m.AssociationRequest, m.Graph, Effect.READS)
MEMORY_STATUS = _get("memory.status", "/memory/status", s.Nothing, m.Status)
PREPARE_MEMORY = _post("memory.prepare", "/memory/prepare", m.PrepareRequest, m.Status)
MEMORY_LOG = _get("memory.log", "/memory/log", m.LogRequest, m.Log)
MEMORIES = _get("memories.listing", "/memories", s.Nothing, m.Memories)
REMEMBER = _post("memories.remember", "/memories", m.RememberRequest, m.Remembered)
FORGET_MEMORY = _post("memories.forget", "/memories/forget", m.ForgetRequest, s.Done, Effect.DELETES)

LESSONS = _get("lessons.listing", "/lessons", j.ListRequest, j.Lessons)
TEACH = _post("lessons.teach", "/lessons", j.TeachRequest, j.Lesson)
REPORT_STALE = _post("lessons.report_stale", "/lessons/stale", j.StaleRequest, j.Lesson)
REMOVE_LESSON = _post("lessons.remove", "/lessons/remove", s.RowId, s.Done, Effect.DELETES)
SHARING = _get("lessons.sharing", "/lessons/sharing", s.Nothing, j.Sharing)

SKILLS = _get("skills.listing", "/skills", s.Nothing, t.Skills)
SWITCH_SKILL = _post("skills.switch", "/skills/switch", t.SwitchRequest, t.Skill, access=Access.OWN_PAGE)
NEW_SKILL = _post("skills.new", "/skills/new", t.NewRequest, t.Skill, access=Access.OWNER)

CHANNELS = _get("channels.show", "/channels", s.Nothing, g.Channels, access=Access.OWN_PAGE)
SWITCH_CHANNEL = _channels("switch", "/switch", g.Switch)
SET_UP_QQ = _channels("set_up_qq", "/qq", g.QqBridge)
SET_UP_SPEECH = _channels("set_up_speech", "/speech", g.SpeechService)
START_WECHAT_LOGIN = _channels("start_wechat_login", "/wechat/qr", s.Nothing, o.QrLogin)
POLL_WECHAT_LOGIN = _channels("poll_wechat_login", "/wechat/qr/poll", g.LoginPoll, g.LoginState)
OFFER_CODE = _channels("offer_code", "/code", g.CodeRequest)
DISCONNECT_CHANNEL = _channels("disconnect", "/disconnect", g.Named, effect=Effect.DELETES)

RULES = _get("rules.listing", "/rules", s.Nothing, s.Rules)
ADD_RULE = _post("rules.add", "/rules", s.RuleRequest, s.RuleAdded)
REMOVE_RULE = _post("rules.remove", "/rules/remove", s.RowId, s.Done, Effect.DELETES)

SOURCES = _get("sources.listing", "/sources", s.Nothing, o.Sources)
SWITCH_SOURCE = _post("sources.switch", "/sources/switch", o.SwitchRequest, s.Done)
SWITCH_PROGRAM = _post("sources.switch_program", "/sources/program", o.SwitchRequest, s.Done)
SUBSCRIBE = _post("sources.subscribe", "/subscriptions", o.SubscribeRequest, o.Subscribed)
SUBSCRIBE_FILE = _post(
    "sources.subscribe_file", "/subscriptions/file", o.SubscribeRequest, o.Subscribed, access=Access.OWNER
)
UNSUBSCRIBE = _post("sources.unsubscribe", "/subscriptions/remove", s.RowId, s.Done, Effect.DELETES)

# These count as reads, since the extension's polling must not pass for the user being there.
NEXT_TASK = _get(
    "browser_tasks.next_task",
    "/sources/{source}/next-task",
    b.TaskRequest,
    b.NextTask,
    access=Access.EXTENSION,
)
TASK_RESULT = _post(
    "browser_tasks.task_result",
    "/sources/{source}/task-result",
    b.TaskResult,
    b.Accepted,
    Effect.READS,
    access=Access.EXTENSION,
)
TEST_CAPTURE = _post(
    "capture_test.run", "/extension/e2e/run", b.CaptureTestRequest, b.CaptureTestReport, access=Access.LOCAL
)

ACCOUNT = _get("accounts.show", "/accounts", o.SourceName, o.AccountView)
START_QR_LOGIN = _post("accounts.start_qr_login", "/accounts/qr", o.SourceName, o.QrLogin)
POLL_QR_LOGIN = _post("accounts.poll_qr_login", "/accounts/qr/poll", o.QrPoll, o.LoginState)
COOKIE_LOGIN = _post("accounts.cookie_login", "/accounts/cookie", o.CookieLogin, o.LoginState)
LOG_OUT = _post("accounts.log_out", "/accounts/logout", o.SourceName, s.Done, Effect.DELETES)
SYNC_ACCOUNTS = _post("accounts.sync_all", "/accounts/sync-all", s.Nothing, n.AccountsRead)
SYNC_ACCOUNT = _post("accounts.sync", "/accounts/sync", o.SourceName, o.SyncResult)
