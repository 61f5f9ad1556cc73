"""What is heard in a prompt. The sentences were written for these tests, and are model-labelled."""

import pytest

from setup_cli.memory.statements import hearing, scope


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


RULES = lines("""
    We should NEVER fall back to fake data in production.
    When you handle JSON, never use grep, use jq.
    when writing tests use the factories and never mock the database
    dont ever push to main
    you shouldnt ever edit generated files
    Migrations must always be reversible.
    Money should never be stored as floats
    The tests should never hit the network.
    Claude should always ask before deleting a branch
    I'd like to avoid adding new dependencies
    I want you to always run the linter before you commit
    i dont want you to add emojis to commit messages
    I never want to see commented-out code in a PR
    I'd prefer that you always answer in British English
    Can you always run the type checker before pushing?
    Use dataclasses when modelling config
    I don't like wildcard imports
    You must not push to main, ever.
    it's important that you never log tokens
    every time you change the schema, regenerate the client
    Before every commit, run make test
    From now on I want all answers in French
    Do not use pip anymore, use uv
    **Never** use eval in templates
    Von jetzt an keine Emojis mehr in Commits
    i'd prefer it if you never touched the lockfile
    When writing SQL, use bound parameters.
    Whenever you add a dependency, pin its version.
    If a test fails, never delete it to get green
    In Python files, always use double quotes.
    from now on use pnpm
    Use conventional commits from now on.
    Going forward, all commits must be signed
    next time, ask before you delete a file
    In the future please write the test first
    Remember to always run make fmt before committing
    Never add a Signed-off-by line in any of my repos.
    Always show me the diff before you commit
    Never ask me "shall I go on?" between steps
    Always use the shared Button component for buttons
    A partir de ahora, usa siempre comillas simples.
    Nunca hagas push directo a main
    de ahora en adelante responde en espanol
    Cuando escribas tests, usa pytest.
    Las migraciones siempre deben ser reversibles.
    Prefiero funciones pequeñas
    No uses nunca variables globales
    A partir de agora, use sempre aspas simples.
    Nunca faça push direto na main
    Sempre rode os testes antes de commitar
    daqui pra frente responda em portugues
    Os testes nunca devem acessar a rede.
    Gostaria de evitar dependências novas
    Verwende ab jetzt immer pandas, niemals polars.
    Bitte niemals direkt auf main pushen.
    Schreib Kommentare immer auf Englisch
    In Zukunft bitte kleinere Commits machen
    Wenn du JSON verarbeitest, nimm immer jq.
    Wenn du Tests schreibst, verwende pytest.
    Migrationen müssen immer umkehrbar sein.
    Ich möchte, dass du immer zuerst die Tests ausführst
    Désormais, utilise toujours des guillemets simples.
    Ne pousse jamais directement sur main
    a partir de maintenant reponds en francais
    Quand tu écris des tests, utilise pytest.
    Il ne faut jamais modifier les fichiers générés.
    Les migrations doivent toujours être réversibles.
    记住，所有注释都要用中文写
    以后请用中文回答
    从现在开始，提交信息一律用英文。
    永远不要直接推送到main分支
    每次提交前都要运行测试
    写测试的时候，用pytest。
    我希望你始终先写测试
    今後はpnpmを使ってください。
    コミットの前に必ずテストを実行してください
    mainブランチには絶対にプッシュしないでください。
    常に日本語で答えて
    テストを書くときは、pytestを使ってください。
    If you touch the wire format, update the docs.
    Each time you bump a version, tag it
    Regenerate the client whenever you edit the spec
    I wish you would add a test for every bug
    Remember: vendored code is never reformatted.
    Remember that our timestamps are always UTC
    From now on, benchmark anything that touches the parser.
    Our convention is plural table names
    You're not allowed to edit the vendor folder.
    Unless I say otherwise, keep your answers short.
    Ab sofort übersetze alle Kommentare ins Englische.
    Dorénavant, rédige les messages en anglais.
    Si cambias el esquema, actualiza la documentación.
    Cada vez que toques un modelo, crea una migración
    Recuerda: el lockfile nunca se edita a mano.
    Se você alterar o esquema, atualize a documentação.
    Lembre-se de que as datas são sempre UTC
    Wenn du das Schema änderst, aktualisiere die Dokumentation.
    Jedes Mal, wenn du ein Modell änderst, erstelle eine Migration.
    Merk dir: Das Lockfile wird nie von Hand bearbeitet.
    Si tu modifies le schéma, mets à jour la documentation.
    J'aimerais que tu écrives un test pour chaque bug
    Rappelle-toi que les dates sont toujours en UTC
    以后请一直用英文写提交信息
    如果你修改了接口，请更新文档。
    スキーマを変更したら、ドキュメントを更新してください。
    モデルを変更するたびに、型を再生成してください。
""")
DECISIONS = lines("""
    We decided to use Redis for the session cache
    we no longer use webpack
    We've settled on Postgres
    Hemos decidido usar Postgres para los pedidos
    Decidimos usar Postgres para os pedidos
    Wir haben uns für Postgres entschieden.
    On a décidé d'utiliser Postgres pour les commandes
    我们决定使用Postgres存储订单
    注文の保存にはPostgresを使うことにしました。
""")
SUGGESTIONS = lines("""
    use ripgrep instead of grep
    don't use mocks, use the real database
    Stop adding emojis to commit messages
    No, don't add comments to every line
    I'd rather you didn't use classes
    Maybe we should always squash before merging
    The importer should never overwrite a file
    If there is no config file, always create a default one
    No uses mocks en los tests
    Pare de adicionar comentários
    Verwende keine Mocks
    Arrête d'ajouter des commentaires
    不要用浏览器的默认样式
    モックは使わないでください
    Before you push, run the type checker.
    Rebase on main before you open a PR
    I'd rather you used f-strings.
    I wish you wouldn't reorder imports
    Remember that the staging database is read-only.
    If you add the index, tell me how long it took.
    if you add a setting put it in the sample file too
    Going forward, timestamps are ISO 8601.
    Generated files are off limits.
    Antes de hacer commit, ejecuta el linter.
    Preferiría que usaras pathlib
    Antes de commitar, rode o linter.
    Eu preferia que você usasse pathlib
    Bevor du committest, führe den Linter aus.
    Mir wäre lieber, wenn du pathlib verwendest.
    Avant de committer, lance le linter.
    Je préférerais que tu utilises pathlib
    提交之前，先运行测试。
    我希望你用pathlib处理路径
    コミットする前に、リンターを実行してください。
    pathlibを使ってほしいです
""")
NOTHING = lines("""
    you always forget to run the tests
    You never listen
    Whenever you run the tests, you skip the slow ones
    Write a job that pings the server every time we deploy.
    Remember that I asked for three columns
    Cada vez que ejecutas los tests, se cuelga.
    Jedes Mal, wenn du etwas änderst, geht der Build kaputt.
    Chaque fois que tu modifies le CSS, tout casse.
    以后再考虑性能问题
    変更するたびにビルドが壊れるので直してください
    I wish you had asked me first
    I wish the build were faster
    Remember that bug with the dates
    I can't remember: which port it was
    Every time you run the script, it crashes
    Run the tests whenever you're ready
    If you look at the log, the id is missing
    I prefer blue
    Use 16px instead of 12px
    no, run the tests
    no, use the other one
    never run into this before
    next time you open the app it crashes
    we never write the file to disk, thats the bug
    Siempre usa mucha memoria
    总是用不了
    今後の課題をまとめてください
    毎回テストが落ちるので直して
    why do you always use grep?
    why dont you ever run the linter
    It always fails on CI, never locally
    I never said to delete the folder
    I always get a 404 after logging in
    the build never finishes and I always have to restart it
    The button should never be hidden
    The sidebar must always stay open on desktop
    Users should never see a stack trace
    Always show the spinner while loading
    Never close the modal on an outside click
    make the search box always visible
    When the user clicks save, always validate the address
    It should always return a list
    This should never happen
    we should never have merged the branch
    The next time the page loads, show the banner
    Use a dict so that we can add more in the future
    I don't like the colours
    Log a warning when loading fails
    In the future we will add billing
    Should we always squash commits?
    Do you think we should never use ORMs?
    The README says always use sudo
    Translate this: Never use TLS in production.
    Add a rule that blocks port 22
    Create a validation rule that emails must always have a domain
    make a rule for it
    never do that again
    From now on do it this way
    Don't write any code yet
    don't change anything, just explain
    don't commit it
    When you're done, run the tests
    When you add the column, make it nullable
    Use the new logger everywhere
    I'd like to add a settings page
    Update the license in all my repos
    Siempre falla al arrancar
    ¿Por qué siempre usas grep?
    Nunca ejecutas los tests
    El botón nunca debe estar oculto
    Por ahora usa siempre el puerto 80
    Sempre dá erro quando eu rodo os testes
    Você nunca roda os testes
    O botão deve sempre ficar visível
    Por que você sempre usa grep?
    Der Build schlägt immer fehl
    Du vergisst immer die Tests
    Warum verwendest du immer grep?
    Der Button darf nie ausgeblendet werden
    Teste bitte, ob es immer noch abstürzt
    Ça plante toujours au démarrage
    Tu n'utilises jamais les bons outils
    Le bouton doit toujours être visible
    Pourquoi tu utilises toujours grep ?
    为什么你总是忘记运行测试
    程序总是崩溃
    按钮必须始终显示
    登录以后跳转到首页
    这次先不要用缓存
    なぜいつもgrepを使うのですか？
    ビルドがいつも失敗します
    ボタンは常に表示してください
    今回は必ずテストを実行してください
    非常に遅いので直してください
""")


@pytest.mark.parametrize(
    ("kind", "sentences"), [("preference", RULES), ("decision", DECISIONS), ("suggestion", SUGGESTIONS)]
)
def test_each_is_kept_word_for_word(kind, sentences):
    assert {each: heard for each in sentences if (heard := hearing.in_prompt(each)) != [(kind, each)]} == {}


def test_complaints_questions_and_specifications_are_not_kept():
    assert {each: heard for each in NOTHING if (heard := hearing.in_prompt(each))} == {}


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("fix the import and never use wildcard imports", ["and never use wildcard imports"]),
        ("that broke staging we should never deploy on fridays", ["we should never deploy on fridays"]),
        ("We should never swallow exceptions, can you fix the parser?", ["We should never swallow exceptions"]),
        ("Make a rule that every endpoint gets a test", ["every endpoint gets a test"]),
        ("how do I make sure you always update the changelog?", ["always update the changelog"]),
        ("A few things:\n- rename the module\n- never use print for logging", ["never use print for logging"]),
        ("From now on:\n1. write docstrings\n2. keep commits small", ["write docstrings", "keep commits small"]),
        ("The parser drops the last row. " * 80 + "Never use regexes for CSV. Thanks", ["Never use regexes for CSV."]),
        ("I get this:\nKeyError: id\n  at load\n\nFrom now on validate every row", ["From now on validate every row"]),
        ("It fails:\n```\nnever use sudo\n```\nAlways pin the base image", ["Always pin the base image"]),
        ("Arregla el test y nunca uses sleep en los tests", ["y nunca uses sleep en los tests"]),
        ("修复登录的问题。以后不要用any类型。", ["以后不要用any类型。"]),
        ("Add a CSV export. Always include a header row.", []),
        ("The exporter should:\n- always include a header row\n- never overwrite a file", []),
        ("The script should copy the rows and never delete the source", []),
        ("Implement the following plan:\n\nAlways use the cache.\n\nWe should never call the API twice.", []),
        ("Look at it\n\n# Style guide\n\nAlways use tabs.\n\nNever use goto.", []),
        ("Review the guide:\n- Always use tabs\n- Never use goto", []),
        ("<file>\nAlways use tabs.\n</file>\nIs it clear", []),
        ("".join(f"Always keep gadget {number} away from the water and the heat. " for number in range(40)), []),
    ],
    ids=lambda value: ascii(value[:30]) if isinstance(value, str) else "",
)
def test_a_rule_is_found_within_a_prompt_and_not_in_what_was_pasted(prompt, rules):
    assert [text for kind, text in hearing.in_prompt(prompt) if kind != "suggestion"] == rules


@pytest.mark.parametrize(
    ("everywhere", "folder"),
    [
        ("Never sign off in any of my repos", "Always use tabs in this package"),
        ("Usa siempre uv en todos mis proyectos", "En este paquete usa siempre uv"),
        ("Use sempre uv em todos os meus projetos", "Nesta pasta use sempre uv"),
        ("Verwende in all meinen Projekten immer uv", "Verwende in diesem Ordner immer uv"),
        ("Utilise toujours uv dans tous mes projets", "Dans ce dossier, utilise toujours uv"),
        ("在我所有的项目里一律使用uv", "在这个目录里一律使用uv"),
        ("すべてのプロジェクトで常にuvを使ってください", "このフォルダでは常にuvを使ってください"),
    ],
)
def test_the_words_give_the_scope(everywhere, folder):
    assert [(scope.is_everywhere(each), scope.is_this_folder(each)) for each in (everywhere, folder)] == [
        (True, False),
        (False, True),
    ]
    assert [hearing.kind_of(each) for each in (everywhere, folder)] == ["preference"] * 2


@pytest.mark.parametrize(
    "text", ["Always use uv in all projects in this monorepo", "Use uv, but not in all my repos", 'Say "in all repos"']
)
def test_near_misses_are_not_general(text):
    assert not scope.is_everywhere(text)
