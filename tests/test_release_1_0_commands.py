"""Release 1.0's commands, used as Python functions. Each must do what its command line does."""

import inspect
from types import SimpleNamespace

import pytest
import typer
from conftest import TOWN
from typer.testing import CliRunner

from klearn_utils import cli, load_prior

PARAMETERS = {
    "reproduce": "context suite corpus only out columns encoding language keep_stop_words jobs",
    "evaluate": "context corpus methods folds seed output language keep_stop_words columns encoding alpha "
    "beta delta gamma epsilon no_clip penalty batch_size frequencies model released_conventions",
    "fit": "context corpus out method seed language keep_stop_words columns encoding alpha beta delta "
    "gamma epsilon no_clip penalty batch_size frequencies model jobs scheduler",
    "score": "context corpus prior output terms language keep_stop_words columns encoding alpha beta "
    "delta jobs scheduler",
    "summarize": "files prior words seed language keep_stop_words encoding",
    "explain": "corpus topic prior system html language keep_stop_words columns encoding",
}


def printed(app, *arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def context(*args, **params):
    return SimpleNamespace(args=list(args), params=params)


@pytest.mark.parametrize("name", PARAMETERS)
def test_parameters_keep_their_order(name):
    expected = PARAMETERS[name].split()
    assert list(inspect.signature(getattr(cli, name)).parameters)[: len(expected)] == expected


def test_evaluate_takes_its_methods_as_one_string(capsys):
    cli.evaluate(context(), str(TOWN), "js, ms_d", 3, 1, cli.Format.csv)
    flags = ["--methods", "js,ms_d", "--folds", 3, "--seed", 1, "--format", "csv"]
    assert capsys.readouterr().out == printed(cli.app, "evaluate", TOWN, *flags) != ""


def test_settings_come_from_the_context(capsys, tmp_path):
    cli.score(context(alpha=2.0, other=1), str(TOWN))
    found = capsys.readouterr().out
    assert found == printed(cli.app, "score", TOWN, "--alpha", 2) != printed(cli.app, "score", TOWN)
    cli.fit(context(no_clip=True, gamma=500.0), str(TOWN), tmp_path / "k.json", "ms_d")
    assert load_prior(tmp_path / "k.json").settings.items() >= {"clip": False, "gamma": 500}.items()


def test_reproduce_hands_on_its_parameters(monkeypatch):
    from klearn_utils.reproduction import runner

    calls = []
    monkeypatch.setattr(runner, "run_notebooks", lambda *given: calls.append(given) or True)
    cli.reproduce(context("-p", "seed", "3"), "offline", None, "01", None, "summary=blurb", jobs=1)
    assert calls == [({"suite": "offline", "columns": "summary=blurb", "seed": 3}, "01", 1)]


@pytest.mark.parametrize(
    "arguments",
    [
        ["score", TOWN, "--beta", 2, "--format", "csv"],
        ["evaluate", TOWN, "--methods", "ms_d", "--no-clip", "--gamma", 500, "--format", "csv"],
    ],
)
def test_a_users_own_application_can_mount_the_commands(arguments):
    mine = typer.Typer()
    for name in PARAMETERS:
        mine.command()(getattr(cli, name))
    assert printed(mine, *arguments) == printed(cli.app, *arguments) != ""


@pytest.mark.parametrize("name", ["figures", "export", "compare"])
def test_the_adapters_hide_no_later_command(name):
    assert getattr(cli, name) in [command.callback for command in cli.app.registered_commands]
