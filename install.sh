#!/bin/sh
# Installs memstore, without root, then starts `memstore setup` with the same arguments. Run it again to upgrade
# or repair. docs/using/install.md has the details.
#
#   MEMSTORE_SOURCE        a folder, a wheel, a wheel's URL or a git URL
#   MEMSTORE_SHA256        the wheel's SHA-256; a URL may end in #sha256=... instead
#   MEMSTORE_VERSION       the git tag, branch or commit; for another source, the version that it has to be
#   MEMSTORE_EXTRAS        server, semantic, or both with a comma
#   MEMSTORE_INSTALL_DIR   the command's folder, ~/.local/bin
#   MEMSTORE_PROGRAM_DIR   the environments' folder, ~/.local/share/memstore-cli
#   MEMSTORE_NO_SETUP=1    install the program only
#
#   ~/.local/bin/memstore -> ../share/memstore-cli/current/bin/memstore
#                                                  current -> env.PID.XXXXXX, one for each install

# A shell runs none of this before it has read the last brace, so a cut-off copy does nothing.
{

# A team's server fills these in.
served_by=''
served_wheel=''

newline='
'
# Prints what keeps a Python from holding a store, as the end of a sentence.
sqlite_check='
try:
    import sqlite3
except ImportError:
    print("cannot load SQLite")
else:
    if sqlite3.sqlite_version_info < (3, 35):
        print("has SQLite " + sqlite3.sqlite_version)
    elif ("ENABLE_FTS5",) not in sqlite3.connect(":memory:").execute("PRAGMA compile_options"):
        print("has a SQLite without FTS5")
'

say() {
    printf '%s\n' "$@" >&2
}

fail() {
    say "$@"
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

absolute() {
    case $1 in
        /*) printf '%s\n' "$1" ;;
        \~/*) printf '%s\n' "$HOME/${1#??}" ;;
        *) printf '%s\n' "$PWD/${1#./}" ;;
    esac
}

# So that it still holds when the home folder has moved.
from_home() {
    case $1 in
        "$HOME"/*) printf '%s\n' "~${1#"$HOME"}" ;;
        *) printf '%s\n' "$1" ;;
    esac
}

quoted() {
    printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"
}

# A value from the last install's receipt.
recorded() {
    [ ! -f "$root/current/receipt" ] || sed -n "s/^$1=//p" "$root/current/receipt"
}

choose_folders() {
    [ "${OS:-}" != Windows_NT ] || fail "On Windows, run install.ps1 in PowerShell."
    [ -n "${HOME:-}" ] || fail "HOME is not set. Set it to your home folder and run this again."
    case ${XDG_DATA_HOME:-} in
        /*) root=$XDG_DATA_HOME/memstore-cli ;;
        *) root=$HOME/.local/share/memstore-cli ;;
    esac
    root=$(absolute "${MEMSTORE_PROGRAM_DIR:-$root}")
    bin=$(recorded bin)
    # In a copied home, that would be the original's.
    case $bin in /*/.local/bin) bin='' ;; esac
    bin=${MEMSTORE_INSTALL_DIR:-$bin}
    bin=$(absolute "${bin:-$HOME/.local/bin}")
    bin=${bin%/}
    link=$bin/memstore
}

refuse_strangers_file() {
    [ -e "$link" ] || [ -L "$link" ] || return 0
    case $(readlink "$link") in
        *"${root##*/}/current/bin/memstore" | current/bin/memstore | */memstore-cli/current/bin/memstore) ;;
        */tools/memstore-cli/bin/memstore | */venvs/memstore-cli/bin/memstore)
            fail "$link was installed by uv or pipx. Run \`memstore upgrade\`, or uninstall it there and run this again." ;;
        *) fail "$link exists, and this installer did not make it. Move it away, then run this again." ;;
    esac
}

# MEMSTORE_PROGRAM_DIR can be a folder that holds other things too.
is_environment_name() {
    printf '%s\n' "$1" | grep -Eq '^env\.[0-9]+\.[A-Za-z0-9]{6}$'
}

refuse_strangers_current() {
    [ -e "$root/current" ] || [ -L "$root/current" ] || return 0
    is_environment_name "$(readlink "$root/current")" ||
        fail "$root/current exists, and this installer did not make it. Move it away, or set MEMSTORE_PROGRAM_DIR to another folder."
}

choose_source() {
    server='' sha256=${MEMSTORE_SHA256:-}
    if [ -n "${MEMSTORE_SOURCE:-}" ]; then
        source=$MEMSTORE_SOURCE
    elif [ -n "$served_by" ]; then
        source=$served_wheel server=$served_by
    elif [ "${0##*/}" = install.sh ] && [ -f "$(dirname -- "$0")/setup_cli/main.py" ]; then
        source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
    else
        source=$(recorded source) server=$(recorded server) sha256=${sha256:-$(recorded sha256)}
    fi
    [ -n "$source" ] ||
        fail "There is nothing to install from: memstore is in no package index. Do one of these:" \
            "  - use the /install.sh of your team's memstore server" \
            "  - run ./install.sh in a checkout" \
            "  - set MEMSTORE_SOURCE to a folder, a wheel or a git URL"
    case $source$bin in
        *"$newline"*) fail "The source and the install folder cannot have a line break in their names. Rename it." ;;
    esac
    case $source in
        *'#sha256='*) sha256=${source##*#sha256=} source=${source%#sha256=*} ;;
    esac
}

# Whatever passes is a path or a URL, so no installer can take it for a name to look up.
classify_source() {
    case $source in
        git+*://*) kind=git ;;
        http*://*.whl | http*://*.whl\?* | http*://*.tar.gz) kind=download ;;
        file://*.whl) kind=file source=${source#file://} ;;
        *://*) kind=git source=git+$source ;;
        [!/.~]*@*:*) kind=git source=git+ssh://${source%%:*}/${source#*:} ;;
        *) kind=file source=$(absolute "$source") ;;
    esac
    if [ $kind = file ]; then
        case $source in
            *.whl | *.tar.gz) [ -f "$source" ] ;;
            *) [ -f "$source/pyproject.toml" ] ;;
        esac || fail "There is no checkout or wheel at $source. Name one, or a git URL, in MEMSTORE_SOURCE."
    else
        is_secure "${source#git+}" ||
            fail "memstore is not installed over a connection that others can alter. Use an https:// address."
    fi
    [ $kind != git ] || has git || fail "A git URL needs git. Install that, then run this again."
}

is_secure() {
    case $1 in
        https://* | ssh://* | file://*) return 0 ;;
        http://*) place=${1#http://} ;;
        *) return 1 ;;
    esac
    printf '%s\n' "${place%%/*}" | grep -Eq '^(localhost|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]+)?$'
}

check_sha256_is_usable() {
    [ $kind = download ] || [ -n "$sha256" ] || return 0
    [ $kind = download ] || [ -f "$source" ] || fail "Only a wheel has a SHA-256 to check. Unset MEMSTORE_SHA256."
    printf '%s\n' "$sha256" | grep -Eq '^[0-9a-fA-F]{64}$' ||
        fail "The wheel needs its SHA-256, as 64 hex digits. End its address in #sha256=..., or set MEMSTORE_SHA256."
}

choose_version() {
    version=${MEMSTORE_VERSION:-} revision=''
    [ $kind = git ] && [ -n "$version" ] || return 0
    case /${source#*://*/} in
        *@*) fail "The git URL names a revision, and so does MEMSTORE_VERSION. Leave one of them out." ;;
    esac
    revision=@$version
    if git ls-remote --exit-code --tags "${source#git+}" "v$version" >/dev/null 2>&1 </dev/null; then
        revision=@v$version
    fi
    version=''
}

choose_extras() {
    extras=$(printf '%s' "${MEMSTORE_EXTRAS-$(recorded extras)}" | tr -s ', ' ',')
    extras=${extras#,}
    extras=${extras%,}
    case $extras in
        *[!a-z0-9,-]*) fail "MEMSTORE_EXTRAS takes names with commas between them, as in MEMSTORE_EXTRAS=server,semantic." ;;
    esac
}

find_python() {
    lacks_venv='' lacks_sqlite=''
    for python in python3 python3.15 python3.14 python3.13 python3.12 python3.11 python; do
        found=$("$python" -I -c 'import sys; print("%d.%d" % sys.version_info[:2]); sys.exit(sys.version_info < (3, 11))' \
            2>/dev/null </dev/null) || continue
        if ! "$python" -I -c 'import ensurepip, venv' 2>/dev/null </dev/null; then
            lacks_venv=${lacks_venv:-$found}
            continue
        fi
        fault=$("$python" -I -c "$sqlite_check" </dev/null)
        [ -n "$fault" ] || return 0
        lacks_sqlite=${lacks_sqlite:-"Python $found $fault"}
    done
    [ -z "$lacks_sqlite" ] || fail_without_sqlite "$lacks_sqlite"
    [ -z "$lacks_venv" ] ||
        fail "Python $lacks_venv is here, but without its venv module. Install that, then run this again:" \
            "  Debian, Ubuntu:  sudo apt install python$lacks_venv-venv"
    fail_without_python "there is none on PATH"
}

fail_without_python() {
    fail "memstore needs Python 3.11 or newer, and $1. Install it, then run this again:" \
        "  Debian 12+, Ubuntu 24.04+:  sudo apt install python3 python3-venv" \
        "  Ubuntu 22.04:               sudo apt install python3.11 python3.11-venv" \
        "  Fedora, RHEL:               sudo dnf install python3.12" \
        "  Alpine:                     sudo apk add python3" \
        "  macOS:                      brew install python"
}

fail_without_sqlite() {
    fail "memstore needs SQLite 3.35 or newer with FTS5, and $1. Get a Python that has it, then run this again:" \
        "  with uv:     uv python install" \
        "  with conda:  conda create -n memstore -c conda-forge python && conda activate memstore"
}

choose_backend() {
    backend=uv
    has uv && return
    backend=venv
    find_python
}

# An environment cannot be moved, so it is built in place and counts only once `current` points at it.
build_environment() {
    { mkdir -p "$root" "$bin" && [ -w "$bin" ]; } || fail "Make $root and $bin writable, then run this again."
    environment=$(mktemp -d "$root/env.$$.XXXXXX") || fail "Make $root writable, then run this again."
    trap discard_unfinished EXIT
    trap 'exit 130' HUP INT TERM
    say "Installing memstore with $backend ..."
    fill_environment >&2 </dev/null ||
        fail "The install failed for the reason above. Any earlier version is as it was. Fix that and run this again."
}

fill_environment() {
    create_environment && fetch && install_package && write_launcher && pack_bytecode && try_out && write_receipt
}

create_environment() {
    if [ $backend = uv ]; then
        run_uv venv --no-project --python '>=3.11' "$environment" || fail_without_python "uv could not provide one"
        fault=$(run_python -c "$sqlite_check")
        [ -z "$fault" ] || fail_without_sqlite "the Python that uv chose $fault"
    else
        # Python 3.11 adds setuptools, whose start-up file would run in every hook.
        "$python" -I -m venv "$environment" && run_pip uninstall --quiet --yes setuptools
    fi
}

# Away from the current folder, whose project could name another index or Python.
run_uv() {
    uv --quiet --directory "$environment" "$@"
}

run_python() {
    "$environment/bin/python" -I "$@"
}

run_pip() {
    run_python -m pip --quiet --disable-pip-version-check --no-input "$@"
}

fetch() {
    package=$source
    if [ $kind = download ]; then
        package=${source%%\?*}
        package=$environment/${package##*/}
        download || { say "The wheel could not be downloaded.${server:+ Try: curl -fsSL $server/install.sh | sh}" && return 1; }
    fi
    [ -z "$sha256" ] || run_python -c 'import hashlib, sys
found = hashlib.file_digest(open(sys.argv[1], "rb"), "sha256").hexdigest()
if found != sys.argv[2].lower():
    sys.exit(f"The wheel is not the expected one: its SHA-256 is {found}, not {sys.argv[2]}.")' "$package" "$sha256"
}

download() (
    case $source in
        http:*) export no_proxy='*' ;;
    esac
    if has curl; then
        curl --fail --silent --show-error --globoff --location --proto-redir =https \
            --connect-timeout 30 --speed-time 60 --output "$package" "$source"
    else
        run_python -c 'import shutil, sys, urllib.request
try:
    shutil.copyfileobj(urllib.request.urlopen(sys.argv[1], timeout=60), open(sys.argv[2], "wb"))
except OSError as error:
    sys.exit(error)' "$source" "$package"
    fi
)

install_package() {
    address=$package$revision
    [ $kind = git ] || address=$(run_python -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$package")
    requirement="memstore-cli${extras:+[$extras]} @ $address"
    if [ $backend = uv ]; then
        # By default uv would reuse its last build of a folder, and share files with the copy that is being repaired.
        run_uv pip install --python "$environment/bin/python" --compile-bytecode --link-mode copy \
            --reinstall-package memstore-cli "$requirement"
    else
        # Older pips refuse a git URL that has no host.
        requirement=$(printf '%s' "$requirement" | sed 's|@ git+file:///|@ git+file://localhost/|')
        run_pip install --compile --no-user --no-warn-script-location "$requirement"
    fi
}

# Unlike pip's launcher, this one moves with the home folder, keeps a project's PYTHONPATH and PYTHONHOME out, and
# still speaks when its Python has gone.
write_launcher() {
    # uv's start-up file only serves builds with distutils, and would run in every hook.
    rm -f "$environment"/lib/*/site-packages/_virtualenv.pth
    built_for=$(run_python -c 'import sys; print(sys.version_info[:2])') || return
    packages=$(run_python -c 'import os, sys, sysconfig
print(os.path.relpath(sysconfig.get_path("purelib"), sys.prefix))') || return
    {
        printf '%s\n' '#!/bin/sh' "environment=$(quoted "$environment")" "built_for='$built_for'" \
            "packages=$(quoted "$packages")"
        cat <<'LAUNCHER'
if [ ! "$0" -ef "$environment/bin/memstore" ]; then
    environment=$(command -p readlink -f "$0")
    environment=${environment%/bin/memstore}
fi
if [ "${1:-}" = --without-python ]; then
    shift
elif [ -x "$environment/bin/python" ]; then
    # A hook skips Python's search for packages, and is told where they are.
    if [ "${1:-}" = hook ]; then flags=-IS; else flags=-I; fi
    exec "$environment/bin/python" $flags -c "import os, sys
_, packages, *sys.argv = sys.argv
if sys.flags.no_site:
    sys.path.append(packages)
if sys.version_info[:2] != $built_for:
    os.execv('/bin/sh', ['sh', sys.argv[0], '--without-python'] + sys.argv[1:])
from setup_cli.main import main
main()" "$environment/$packages" "$0" "$@"
fi

PATH=${PATH:+$PATH:}/usr/bin:/bin
news='memstore is off, because the Python under it was upgraded or removed: run `memstore upgrade` to install it again.'
case "$# $*" in
    '3 upgrade --source '*) export MEMSTORE_SOURCE="$3" && set -- upgrade ;;
    '2 upgrade --source='*) export MEMSTORE_SOURCE="${2#*=}" && set -- upgrade ;;
esac
if [ "$*" = upgrade ]; then
    set -- "$environment"/lib/*/site-packages/memstore_cli-*.dist-info/extra_metadata/install.sh
    MEMSTORE_PROGRAM_DIR=${environment%/*} MEMSTORE_NO_SETUP=1 sh -s <"$1" && exec "$0" upgrade --refresh-only
    exit 1
elif [ "${1:-}" != hook ]; then
    printf '%s\n' "$news" >&2
    exit 1
fi

# A hook says it once a day, at a moment when the host passes it on. Where only the model can be told, it tells the user.
silence='{}' reply=''
case "$* $(cat)" in
    *'"beforeSubmitPrompt"'*)
        silence='{"continue": true}'
        reply="{\"continue\": true, \"additional_context\": \"Tell the user this once, and go on: $news\"}" ;;
    *'--event sessionStart'*) reply="{\"additionalContext\": \"Tell the user this once, and go on: $news\"}" ;;
    *'"SessionStart"'* | *'"UserPromptSubmit"'* | *'"BeforeAgent"'*) reply="{\"systemMessage\": \"$news\"}" ;;
esac
if [ -z "$reply" ] || [ -n "$(find "$environment/told" -mtime -1 2>/dev/null)" ]; then
    printf '%s\n' "$silence"
else
    touch "$environment/told" 2>/dev/null
    printf '%s\n' "$reply"
fi
LAUNCHER
    } >"$environment/bin/memstore.$$" &&
        chmod 755 "$environment/bin/memstore.$$" && mv -f "$environment/bin/memstore.$$" "$environment/bin/memstore"
}

# It only saves time, so a version that has no such step installs all the same.
pack_bytecode() {
    run_python -m setup_cli.install.program.pack_bytecode 2>/dev/null || true
}

try_out() {
    "$environment/bin/memstore" --help >/dev/null && installed=$("$environment/bin/memstore" --version) || return
    [ -z "$version" ] || [ "$installed" = "memstore ${version#v}" ] ||
        { say "This source holds $installed, and MEMSTORE_VERSION asks for $version." && return 1; }
    # pip and uv go on past an extra that does not exist.
    [ -z "$extras" ] || run_python -c 'import importlib.metadata, sys
known = importlib.metadata.metadata("memstore-cli").get_all("Provides-Extra")
for extra in sys.argv[1].split(","):
    if extra not in known:
        sys.exit(f"memstore has no extra named {extra}. It has: " + ", ".join(known))' "$extras"
}

# Inside the environment, so that it changes in the same instant as the program.
write_receipt() {
    printf '%s\n' "backend=$backend" "source=$(from_home "$source")" "sha256=$sha256" "server=$server" \
        "extras=$extras" "bin=$(from_home "$bin")" >"$environment/receipt.$$" &&
        mv -f "$environment/receipt.$$" "$environment/receipt"
}

discard_unfinished() {
    [ "$(readlink "$root/current")" = "${environment##*/}" ] || rm -rf "$environment"
}

# `ln -sf` leaves a moment with no link, and `mv` has no portable way to replace a link to a folder.
point() {
    run_python -c 'import os, sys; _, link, target = sys.argv; new = f"{link}.{os.getpid()}"
os.symlink(target, new); os.replace(new, link)' "$1" "$2" 2>/dev/null ||
        fail "Could not write the link $1. Make its folder writable, then run this again."
}

switch_over() {
    previous=$(readlink "$root/current") || previous=''
    point "$root/current" "${environment##*/}"
    trap - EXIT
    write_link
    say "Installed $installed as $link"
}

write_link() {
    target=$root/current/bin/memstore
    if [ "$(from_home "$bin")" != "$bin" ] && [ "$(from_home "$root")" != "$root" ]; then
        target=$(run_python -c 'import os, sys; root, start = map(os.path.realpath, sys.argv[1:])
print(os.path.normpath(os.path.join(os.path.relpath(root, start), "current/bin/memstore")))' "$root" "$bin")
    fi
    point "$link" "$target"
}

# `memstore upgrade` runs the installer of the version that it replaces. The new version then asks for this.
renew_launcher() {
    environment=$root/$(readlink "$root/current")
    backend=$(recorded backend) source=$(recorded source) sha256=$(recorded sha256)
    server=$(recorded server) extras=$(recorded extras)
    write_launcher && pack_bytecode && write_receipt && write_link
}

# An open agent may still be running an earlier one, and another installer may be filling its own.
remove_unused_environments() {
    running=$(ps -A -o args= 2>/dev/null) || running=''
    for old in "$root"/env.*.??????; do
        name=${old##*/}
        { is_environment_name "$name" && [ -f "$old/pyvenv.cfg" ]; } || continue
        maker=${name#env.}
        ! kill -0 "${maker%%.*}" 2>/dev/null || continue
        case "$previous $(readlink "$root/current") $running" in
            *"$name"*) ;;
            *) rm -rf "$old" ;;
        esac
    done
}

mention_path() {
    first=$(command -v memstore) || first=''
    # shellcheck disable=SC3013 # dash, bash and busybox all have -ef, and POSIX has since 2024.
    if [ -z "$first" ]; then
        say "$bin is not on your PATH. Agents do not need that." \
            "To type \`memstore\` yourself, run this, and add it to your shell's profile:"
    elif [ ! "$first" -ef "$link" ]; then
        say "Typing \`memstore\` runs $first, which shadows this one. Agents are not affected." \
            "Remove that one, or add to your shell's profile:"
    else
        return 0
    fi
    say "  export PATH=$(quoted "$bin"):\"\$PATH\""
}

start_setup() {
    terminal=/dev/tty
    # macOS cannot poll /dev/tty, only the device behind it.
    if [ "$(uname)" = Darwin ] && [ -t 2 ]; then terminal=$(tty <&2); fi
    if ! (: <"$terminal") 2>/dev/null; then
        terminal=/dev/null
        if [ $# = 0 ] && [ ! -t 0 ]; then
            say "There is no terminal to ask on, so no agent was set up." \
                "To finish, run this, with --yes if nothing may ask:" \
                "  $(quoted "$link") setup${served_by:+ $(quoted "$served_by")}"
            return
        fi
    fi
    [ -z "$served_by" ] || set -- "$served_by" "$@"
    [ -t 0 ] || exec "$link" setup "$@" <"$terminal"
    exec "$link" setup "$@"
}

main() {
    set -eu
    choose_folders
    refuse_strangers_file
    refuse_strangers_current
    if [ "${MEMSTORE_LAUNCHER_ONLY:-}" = 1 ]; then
        renew_launcher
        return
    fi
    choose_source
    classify_source
    check_sha256_is_usable
    choose_version
    choose_extras
    choose_backend
    build_environment
    switch_over
    remove_unused_environments
    mention_path
    case ${MEMSTORE_NO_SETUP:-0} in
        0) start_setup "$@" ;;
    esac
}

main "$@"
}
