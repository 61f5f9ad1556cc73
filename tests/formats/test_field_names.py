"""These objects are saved, or sent to a server, under the names of their attributes.

So renaming one changes a format, and can lose a privacy mark. A new name needs a new version and a migration.
"""

import dataclasses
import json
import typing
from contextlib import closing
from pathlib import Path

import pytest

from setup_cli.auth.coverage import Coverage
from setup_cli.auth.pending import Pending
from setup_cli.auth.sign_ins import SignIn
from setup_cli.base import paths
from setup_cli.base.contexts import Reme, Team
from setup_cli.base.records import Record
from setup_cli.hosts import wanted_files
from setup_cli.install import receipt
from setup_cli.memory.learning.traces import Call
from setup_cli.memory.llm.endpoint import Endpoint
from setup_cli.memory.model import Selection
from setup_cli.state.conversation import Conversation
from setup_cli.worker.progress import Progress
from setup_cli.worker.turns import Turn, Turns

FIELDS = {
    Progress: """
        host turns context transcript offset has_hook_prompts last_item last_event_at past_until ended next_turn_at
    """,
    Turns: """
        session open counts unconfirmed secret_marks series had_earlier_series driver has_expanded_prompts
    """,
    Turn: """
        id at project asked answer earlier_answer files calls is_answered has_ended seen_by_hook seen_in_transcript
        is_dropped is_partly_private whole_asked whole_answer unfinished_calls_at origin speaker is_undated plan
        follows_private
    """,
    Call: "tool arguments result failed",
    SignIn: """
        server access_token renew_at refresh_token keyring_entry client_id token_endpoint revocation_endpoint person
        email
    """,
    Pending: "server org person coverage emailed",
    Coverage: "patterns exactly",
    Endpoint: "url model key daily_tokens",
    receipt.Receipt: "installations created_folders",
    receipt.Installation: "shared own places",
    receipt.SharedRecord: "purpose syntax host_lock written origin",
    receipt.OwnRecord: "purpose digests",
    receipt.Origin: "existed link_target blank found digest singles",
    receipt.Written: "kind path value placeholder",
    wanted_files.Json: "comments trailing_commas",
    wanted_files.Toml: "",
    wanted_files.Yaml: "",
}
OF_A_CONVERSATION = """
    project_marks files_met
    needs_opening awaits_first_start was_compacted awaits_copy knows_to_sign_in prompts open_turns secret_marks
    told inbox awaited advice near_advice asked_for_advice_at turn_used_tools last_event last_start muted
    private_until place rules_until is_resumed cleared_at follows_clear_at threads plan_rest last_calls had_gap
    plan_taken unshown knows_of_a_problem may_have_kept
"""


@pytest.mark.parametrize("saved", FIELDS, ids=lambda saved: saved.__name__)
def test_the_fields_of_a_saved_record(saved):
    names = saved.__match_args__ if issubclass(saved, Record) else [each.name for each in dataclasses.fields(saved)]
    assert list(names) == FIELDS[saved].split()


def test_the_fields_of_contexts_and_selections():
    assert set(vars(Team("https://host", "org", "id", "mail", []))) == {
        "server", "org", "person", "email", "patterns", "key",
    }  # fmt: skip
    assert set(vars(Reme("http://host", []))) == {"server", "patterns", "key"}
    assert set(vars(Selection())) == {"id", "session", "projects", "kinds", "before"}


def test_the_fields_in_a_conversations_file():
    folders = paths.locate()
    with closing(Conversation(folders, "claude", "s1")) as conversation:
        conversation.open()
    stored = json.loads(Path(folders.in_data("conversations", "claude-s1.hooks.json")).read_text())
    assert set(stored) == set(OF_A_CONVERSATION.split())


def test_the_receipt_names_a_syntax_by_its_class():
    assert {syntax.__name__ for syntax in typing.get_args(wanted_files.Syntax)} == {"Json", "Toml", "Yaml"}
