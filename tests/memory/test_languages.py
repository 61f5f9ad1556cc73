"""Function words and endings in other languages. The sentences are model-written."""

import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from setup_cli.memory import episodes, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.forgetting import tombstones
from setup_cli.memory.model import Selection, Viewer
from setup_cli.memory.search import accents, terms
from setup_cli.memory.search.terms import Terms

MEMORIES = {
    "es": "Hay que arrancar la base antes de ejecutarlas, con la configuración de prueba",
    "pt": "As migrações são aplicadas com os scripts da função de implantação",
    "fr": "La file est déployée après les sauvegardes, et son cache est vidé",
    "de": "Die Rechnungen werden nachts geprüft, weil man sonst warten muss. Das war so gewollt.",
    "it": "Le fatture sono spedite dopo il controllo degli indirizzi",
    "nl": "De bestellingen worden niet gecontroleerd voor het weekend",
    "ru": "Ночные отчёты собирает новый планировщик",
    "zh": "我们的用户请求是在网关里限流的",
    "ja": "この画面は表示が遅いので、キャッシュを使っています",
    "ko": "백업은 매일 서버에서 실행된다",
}


def keep(engine, *texts, **fields):
    engine.put([episodes.statement(text, "p", source="test") | fields for text in texts])


def found(engine, query):
    return [episode["text"] for episode in engine.search(query, ["p"], 5)]


def subjects(text):
    return " ".join(word for word, meaning in Terms(text).words.items() if meaning == 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("¿Qué es lo que hace esta función y por qué es tan lenta?", "funcion lenta"),
        ("el estado del trabajo en el sistema", "estado trabajo sistema"),
        ("pruebas de pagos", "pruebas pagos"),
        ("Você pode mudar o nome e o tipo da coluna?", "mudar nome tipo coluna"),
        ("Qu'est-ce que l'index fait dans la base ?", "index base"),
        ("Warum war der Build so langsam?", "build langsam"),
        ("Starte die Datenbank", "starte datenbank"),
        ("Das ist fuer den Export", "export"),
        ("Perché non funziona il server?", "funziona server"),
        ("Waarom werkt de server niet?", "werkt server"),
        ("Почему это не работает?", "работает"),
        ("请帮我看一下为什么这个请求会话超时了", "请求 会话 超时"),
        ("これは何ですか", ""),
        ("本番環境はどうして止まったのですか", "本番 環境"),
        ("왜 백업을", "백업"),
        # English keeps the words that are function words elsewhere.
        ("workers die randomly", "workers die randomly"),
        ("man page for sin and cos", "man sin cos"),
        ("deploy war file os com", "deploy war os com"),
        ("Add the locales de, es and fr", "locales de es fr"),
        ("Los Angeles, Las Vegas: the offices", "los angeles las vegas offices"),
        # So do code, acronyms and the other sentences of a mixed text.
        ("Os testes usam os.path com o sistema", "os testes usam path sistema"),
        ("Die Lizenz ist MIT", "lizenz mit"),
        ("Arregla el login. The son process has no handle.", "arregla login son process handle"),
        ('¿Por qué falla con "the lock is not held by this thread"?', "falla lock held thread"),
    ],
)
def test_what_a_text_is_about(text, expected):
    assert subjects(text) == expected
    assert subjects(accents.remove(text)) == expected


def test_endings_and_accents_do_not_matter(engine_database):
    engine = Engine(engine_database, Viewer())
    keep(engine, *MEMORIES.values())
    queries = {
        "es": "pruebas ejecutar ejecuto arrancamos configuraciones configurar",
        "pt": "migração migracao aplicar funções funcoes implantar",
        "fr": "déployer deployer déployés sauvegarder vider",
        "de": "Rechnung Rechnungen wartet geprueft",
        "it": "fattura spedire controlli indirizzo",
        "nl": "bestelling weekenden",
        "ru": "отчет отчётов ночной планировщика собирать новая",
        "zh": "用户 网关的请求",
        "ja": "遅くなった キャッシュ",
        "ko": "백업을 서버는",
    }
    best = {query: found(engine, query)[:1] for each in queries.values() for query in each.split()}
    assert best == {query: [MEMORIES[language]] for language, each in queries.items() for query in each.split()}
    [seq] = engine_database.newest_holding("ejecutar", engine.scopes(["me"], [None]), 9)
    assert engine_database.which_hold("ejecutar", [seq + 1, seq]) == [seq]


@pytest.mark.parametrize(
    "query",
    [
        "hay que traducir los textos de la página",
        "como é que são os preços com desconto",
        "est-ce que la page et les liens sont traduits",
        "das muss man so machen, weil die Seite leer war",
        "我们的页面是在哪里翻译的",
        "このボタンはどうしていますので",
        "why do workers die",
        "man war son os com",
    ],
)
def test_function_words_match_nothing(engine_database, query):
    engine = Engine(engine_database, Viewer())
    keep(engine, *MEMORIES.values())
    assert found(engine, query) == []


def test_a_language_that_another_process_adds_is_searched(tmp_path):
    path = str(tmp_path / "store.db")
    with closing(sqlite.open_for_writing(path)) as one, closing(sqlite.open_for_writing(path)) as other:
        keep(Engine(one, Viewer()), "Deploys go through staging")
        assert found(Engine(one, Viewer()), "ejecutar") == []
        keep(Engine(other, Viewer()), MEMORIES["es"])
        assert found(Engine(one, Viewer()), "ejecutar") == [MEMORIES["es"]]


def test_english_needs_no_library(engine_database, monkeypatch):
    import setup_cli.memory.search as package

    for name in ("stems", "function_words", "unspaced"):
        monkeypatch.delattr(package, name, raising=False)
        monkeypatch.setitem(sys.modules, f"{package.__name__}.{name}", None)
    engine = Engine(engine_database, Viewer())
    keep(engine, "Zoë’s workers die if the os is old — see example.com/de")
    assert found(engine, "Why’d the workers die? 🙂")


@pytest.mark.parametrize(
    ("passage", "turn"),
    [
        ("die man war son", "Das ist nicht so, dass die man war son hier und auch dort gilt"),
        ("porque estamos probando", "It printed the words porque estamos probando and then it stopped"),
        ("ejecutarlas primero", "Hay que EJECUTARLAS, primero las de pagos"),
        ("task 014 quokka", "The task: 014, quokka"),
        ("call getuserprofile", "We call.getUserProfile there"),
        ("call getUserProfile", "We call getuserprofile there"),
        ("数据库密码", "这是数据库，密码在这里"),
        ("目的地设置", "この目的地设置を見て"),
    ],
)
def test_forgetting_finds_a_quotation_in_any_language(engine_database, passage, turn):
    engine = Engine(engine_database, Viewer())
    keep(engine, passage)
    keep(engine, turn, kind="conversation", session="s")
    engine.forget(Selection(id=episodes.statement(passage, "p", source="test")["id"]))
    [left] = engine.export(Selection())
    assert tombstones.GAP in left["text"]


WORDS = "die der und que de la os com the is not Straße ÉTÉ İx getUser a_b 014 7 task 数据 の 백업을 тест й ΟΔΟΣ"
GAPS = st.sampled_from([" ", ", ", ". ", "\n", "-", ".", "'", "’", "™", " #", "/"])
CASES = st.sampled_from([str, str.lower, str.upper, str.title])
PIECES = st.lists(st.tuples(st.sampled_from(WORDS.split()), GAPS, GAPS, CASES), min_size=1, max_size=8)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(PIECES, st.sampled_from(list(MEMORIES.values())), GAPS)
def test_every_quotation_has_the_terms_that_forgetting_looks_up(pieces, around, gap):
    passage = "".join(word + its_gap for word, its_gap, _, _ in pieces)
    text = around + gap + "".join(case(word) + its_gap for word, _, its_gap, case in pieces) + around
    indexed = set(Terms(text).indexed())
    assert all(indexed.intersection(forms) for forms in terms.of_any_quotation(passage))
