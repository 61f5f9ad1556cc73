#!/bin/sh
# Installs memstore from this checkout, then starts `memstore setup` with the same arguments.
# Run it again to upgrade or repair. Nothing happens before the last line, so a cut-off copy does nothing.
#
#   ~/.local/bin/memstore -> ~/.local/share/memstore-cli/current/bin/memstore
#                                                        current -> env.XXXXXX, one for each install

say() {
    printf '%s\n' "$@" >&2
}

fail() {
    say "$@"
    exit 1
}

find_checkout() {
    checkout=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
    [ -f "$checkout/setup_cli/main.py" ] ||
        fail "This script installs the checkout that it is in, and $checkout is not one." \
            "Clone the memstore repository and run ./install.sh there."
}

find_python() {
    lacks_venv=
    for python in python3 python3.15 python3.14 python3.13 python3.12 python3.11 python; do
        version=$("$python" -I -c 'import sys; print("%d.%d" % sys.version_info[:2]); sys.exit(sys.version_info < (3, 11))' \
            2>/dev/null) || continue
        "$python" -I -c 'import ensurepip, venv' 2>/dev/null && return
        lacks_venv=${lacks_venv:-$version}
    done
    [ -z "$lacks_venv" ] ||
        fail "Python $lacks_venv is here, but without its venv module. Install that, then run this again:" \
            "  Debian, Ubuntu:  sudo apt install python$lacks_venv-venv"
    fail "memstore needs Python 3.11 or newer, and there is none on PATH. Install it, then run this again:" \
        "  Debian 12+, Ubuntu 24.04+:  sudo apt install python3 python3-venv" \
        "  Ubuntu 22.04:               sudo apt install python3.11 python3.11-venv" \
        "  Fedora, RHEL:               sudo dnf install python3.12" \
        "  macOS:                      brew install python"
}

choose_folders() {
    [ -n "${HOME:-}" ] || fail "HOME is not set. Set it to your home folder and run this again."
    case ${XDG_DATA_HOME:-} in
        /*) root=$XDG_DATA_HOME/memstore-cli ;;
        *) root=$HOME/.local/share/memstore-cli ;;
    esac
    bin=$HOME/.local/bin
    link=$bin/memstore
}

refuse_strangers_file() {
    [ -e "$link" ] || [ -L "$link" ] || return 0
    case $(readlink "$link") in
        */memstore-cli/current/bin/memstore) ;;
        *) fail "$link exists, and this installer did not make it. Move it away, then run this again." ;;
    esac
}

# An environment cannot be moved, so it is built in place and counts only once `current` points at it.
build_environment() {
    mkdir -p "$root" "$bin" || fail "Make those folders writable, then run this again."
    environment=$(mktemp -d "$root/env.XXXXXX") || fail "Make $root writable, then run this again."
    trap discard_unfinished EXIT
    trap 'exit 130' HUP INT TERM
    say "Installing memstore with Python $version ..."
    fill_environment >&2 </dev/null ||
        fail "The install failed for the reason above. Any earlier version is as it was. Fix that and run this again."
}

fill_environment() {
    "$python" -I -m venv "$environment" &&
        # Python 3.11 adds setuptools, whose start-up file would run in every hook.
        run_pip uninstall --quiet --yes setuptools &&
        run_pip install --compile --no-user --no-warn-script-location "$checkout" &&
        write_launcher &&
        "$environment/bin/memstore" --help >/dev/null
}

run_pip() {
    "$environment/bin/python" -I -m pip --quiet --disable-pip-version-check --no-input "$@"
}

# Unlike pip's launcher, this imports nothing else, and a project's PYTHONPATH or PYTHONHOME cannot reach it.
write_launcher() {
    "$environment/bin/python" -I - "$environment/bin/memstore" <<'PYTHON'
import os, shlex, sys

python = shlex.quote(sys.executable)
if python == sys.executable and len(python) < 120:
    start = f"#!{python} -I"
else:  # A first line cannot hold this path. The second is a command to sh, and a string to Python.
    start = f"#!/bin/sh\n'''exec' {python} -I \"$0\" \"$@\"\n'''"
with open(sys.argv[1], "wb") as launcher:
    launcher.write(os.fsencode(f"{start}\nfrom setup_cli.main import main\n\nmain()\n"))
PYTHON
}

discard_unfinished() {
    [ "$(readlink "$root/current")" = "${environment##*/}" ] || rm -rf "$environment"
}

# `ln -sf` leaves a moment with no link, and `mv` has no portable way to replace a link to a folder.
point() {
    "$python" -I -c 'import os, sys; _, link, target = sys.argv; new = f"{link}.{os.getpid()}"
os.symlink(target, new); os.replace(new, link)' "$1" "$2" 2>/dev/null ||
        fail "Could not write the link $1. Make its folder writable, then run this again."
}

switch_over() {
    previous=$(readlink "$root/current") || previous=
    point "$root/current" "${environment##*/}"
    point "$link" "$root/current/bin/memstore"
    # The previous one stays, since an open agent may still be running it.
    for old in "$root"/env.*; do
        [ "$old" = "$environment" ] || [ "$old" = "$root/$previous" ] || rm -rf "$old"
    done
    say "Installed $("$link" --version) as $link"
}

mention_path() {
    case :$PATH: in
        *:"$bin":* | *:"$bin/":*) ;;
        *) say "$bin is not on your PATH. Agents do not need that. To type \`memstore\` yourself, add to your shell's profile:" \
            "  export PATH=\"\$HOME/.local/bin:\$PATH\"" ;;
    esac
}

main() {
    set -eu
    find_checkout
    choose_folders
    refuse_strangers_file
    find_python
    build_environment
    switch_over
    mention_path
    [ -z "${MEMSTORE_NO_SETUP:-}" ] || return 0
    exec "$link" setup "$@"
}

main "$@"
