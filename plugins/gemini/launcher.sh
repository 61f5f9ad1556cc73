#!/bin/sh
# Starts memstore for a plugin: `launcher.sh hook ...` or `launcher.sh mcp`.
# Where the program is missing it answers in its place, and installs it in the background.
# launcher.conf beside it holds lines of KEY=VALUE, which are read as text.

case $0 in
    /*) root=${0%/*} ;;
    */*) root=$PWD/${0%/*} ;;
    *) root=$PWD ;;
esac
state=$HOME/.cache/memstore-plugin

# Every hook comes this way, so up to the program itself nothing starts a process.
read_settings() {
    program='' server='' org='' git='' checkout=''
    [ -f "$root/launcher.conf" ] || return 0
    while IFS= read -r line; do
        case $line in
            program=\~/*) program=$HOME/${line#*/} ;;
            program=*) program=${line#*=} ;;
            home=*) export MEMSTORE_HOME="${MEMSTORE_HOME:-${line#*=}}" ;;
            server=*) server=${line#*=} ;;
            org=*) org=${line#*=} ;;
            git=*) git=${line#*=} ;;
            checkout=*) checkout=${line#*=} ;;
        esac
    done <"$root/launcher.conf"
}

find_program() {
    set -f
    IFS=:
    for folder in "${program%/*}" "$HOME/.local/bin" $PATH /usr/local/bin /opt/homebrew/bin; do
        # A relative folder would be one in the project.
        case $folder in /*) ;; *) continue ;; esac
        [ -f "$folder/memstore" ] && [ -x "$folder/memstore" ] && found=$folder/memstore && break
    done
    unset IFS
    set +f
    [ -n "$found" ]
}

# Codex and Copilot start the server in the plugin's folder, and the server takes its folder for the project.
# In a folder that no longer exists it has none, and goes by the project that each call names.
leave_plugin_folder() {
    [ "$(pwd -P)" = "$(cd "$root" && pwd -P)" ] || return 0
    nowhere=$(mktemp -d) && cd "$nowhere" && rmdir "$nowhere"
}

# The first simple value of a key in the JSON text $2.
field() {
    printf '%s\n' "$2" | tr ',{}' '[\n*]' | sed -n "s/^ *\"$1\" *: *\(\"*[A-Za-z0-9_.:-]*\"*\)[[:space:]]*\$/\1/p" | sed 1q
}

word() {
    field "$@" | tr -d '"'
}

# The marketplace that a host copied this plugin from, or uses it in.
marketplaces() {
    printf '%s\n' "$root/../.."
    case $root in
        */plugins/cache/*/memstore/*)
            host_folder=${root%/plugins/cache/*}
            name=${root%/memstore/*}
            name=${name##*/}
            printf '%s\n' "$host_folder/plugins/marketplaces/$name" "$host_folder/.tmp/marketplaces/$name"
            sed -n "/^\[marketplaces\.$name\]/,/^\[/s/^source = \"\(.*\)\"/\1/p" "$host_folder/config.toml"
            ;;
    esac
    sed -n 's|.*"source": *"\([^"]*\)".*|\1/../..|p' "$root/.gemini-extension-install.json"
}

# Only the user's or root's: on another machine, anyone might have made a folder at the same path.
find_checkout() {
    { printf '%s\n' "$checkout" && marketplaces; } 2>/dev/null | while IFS= read -r folder; do
        case $folder in /*) ;; *) continue ;; esac
        [ -f "$folder/setup_cli/main.py" ] || continue
        [ -n "$(find "$folder/install.sh" \( -user "$(id -u)" -o -user 0 \) 2>/dev/null)" ] || continue
        printf '%s\n' "$folder"
        break
    done
}

newer_than() {
    [ -n "$(find "$2" -prune -mmin "-$1" 2>/dev/null)" ]
}

start_install() {
    newer_than 60 "$state/failed" && return 1
    # What an install that was killed left behind.
    [ ! -d "$state/lock" ] || newer_than 30 "$state/lock" || rm -rf "$state/lock"
    mkdir "$state/lock" 2>/dev/null || {
        [ -d "$state/lock" ]
        return
    }
    detach='nohup'
    command -v setsid >/dev/null && detach=setsid
    # Two forks and no shared stream: hosts wait for a hook's streams, and kill its children.
    (cd "$state" && $detach sh "$root/launcher.sh" install </dev/null >"$state/install.log" 2>&1 &) >/dev/null 2>&1
}

run_installer() {
    # A repository can set a hook's environment, and must not choose what is installed, or where.
    unset MEMSTORE_SOURCE MEMSTORE_VERSION MEMSTORE_INSTALL_DIR MEMSTORE_EXTRAS MEMSTORE_URL MEMSTORE_TOKEN
    unset MEMSTORE_PROGRAM_DIR MEMSTORE_SHA256 XDG_DATA_HOME XDG_CONFIG_HOME
    for name in $(env | sed -n -E 's/^((PIP|UV|GIT)_[A-Z0-9_]+)=.*/\1/p'); do
        unset "$name"
    done
    export MEMSTORE_NO_SETUP=1 GIT_TERMINAL_PROMPT=0
    if [ -n "$server" ]; then
        if command -v curl >/dev/null; then
            curl -fsSL --proto-redir =https --max-time 120 -o "$state/lock/install.sh" "$server/install.sh"
        else
            wget -q -T 120 -O "$state/lock/install.sh" "$server/install.sh"
        fi && sh "$state/lock/install.sh"
    elif [ -n "$git" ]; then
        git clone --quiet --depth 1 -- "$git" "$state/lock/source" &&
            MEMSTORE_SOURCE=git+$git sh "$state/lock/source/install.sh"
    else
        sh "$(find_checkout)/install.sh"
    fi
}

install() {
    if [ "${OS:-}" = Windows_NT ]; then # Git Bash.
        exec powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass -File "$root/launcher.ps1" install "$(find_checkout)"
    elif (run_installer) && find_program; then
        rm -rf "$state"
    else
        touch "$state/failed"
        rm -rf "$state/lock"
    fi
}

# Starts the install if it can, and sets `news` to what the user should hear.
attempt_install() {
    by_hand="run ./install.sh in a clone of the memstore repository"
    [ -z "$server" ] || by_hand="run: curl -fsSL $server/install.sh | sh"
    [ "${OS:-}" != Windows_NT ] || by_hand="run install.ps1 from ${server:-a clone of the memstore repository} in PowerShell"
    if [ -n "$found" ]; then
        news="memstore is off, because its program cannot start, as when the Python under it was upgraded or removed. Install it again, the way it was first installed."
    elif [ -z "$server$git$(find_checkout)" ]; then
        news="the memstore plugin is on, but its program is not installed, so there is no memory yet. To install it, $by_hand"
    elif start_install; then
        news="memstore is being installed in the background, and memory starts with the next conversation."
        [ -z "$server" ] || news="$news To share the team's memory, then run: memstore join $server${org:+ --org $org}"
    else
        news="memstore could not be installed (see ~/.cache/memstore-plugin/install.log), so there is no memory yet. To try again now, $by_hand"
    fi
}

answer_hook() {
    payload=$(cat)
    event=$(word hook_event_name "$payload")
    session=$(word session_id "$payload")$(word sessionId "$payload")$(word conversation_id "$payload")
    # Hosts run each other's plugins, so the payload counts for more than --harness.
    before="{\"hookSpecificOutput\": {\"hookEventName\": \"$event\", \"additionalContext\": " after='}}' silence='{}'
    case $event/$* in
        /*'--event sessionStart') before='{"additionalContext": ' after='}' ;;
        beforeSubmitPrompt/*) before='{"continue": true, "additional_context": ' after='}' silence='{"continue": true}' ;;
        # Cursor and Gemini can lose what is said at the start, so they hear it with the first prompt.
        sessionStart/* | SessionStart/*'--harness gemini') before='' ;;
        SessionStart/* | UserPromptSubmit/* | BeforeAgent/*) ;;
        *) echo '{}' && return ;;
    esac
    told=$state/told/session-$session
    if [ ! -d "$told" ] && (umask 077 && mkdir -p "$state/told") && attempt_install && [ -n "$before" ] && mkdir "$told"; then
        find "$state/told" -name 'session-*' -mtime +7 -prune -exec rmdir {} +
        news=$(printf '%s' "Tell the user this once, briefly, and go on with their request: $news" | sed 's/["\\]/\\&/g')
        printf '%s"%s"%s\n' "$before" "$news" "$after"
    else
        printf '%s\n' "$silence"
    fi
}

# A server with no tools. One that exited would be shown as broken, and one that kept silent would be waited for.
answer_mcp() {
    while IFS= read -r message; do
        id=$(field id "$message")
        [ -n "$id" ] || continue
        case $message in
            *'"initialize"'*)
                version=$(word protocolVersion "$message")
                reply='"result": {"protocolVersion": "'${version:-2025-06-18}'", "capabilities": {"tools": {}}, "serverInfo": {"name": "memstore", "version": "0"}}'
                ;;
            *'"tools/list"'* | *'"tools\/list"'*) reply='"result": {"tools": []}' ;;
            *'"ping"'*) reply='"result": {}' ;;
            *) reply='"error": {"code": -32601, "message": "memstore is not installed yet."}' ;;
        esac
        printf '{"jsonrpc": "2.0", "id": %s, %s}\n' "$id" "$reply"
    done
}

found=''
read_settings
if [ "${1:-}" = hook ] && find_program; then
    # The program always answers and exits 0. One that cannot even start, say with its Python gone, does neither.
    "$found" "$@" 2>/dev/null && exit 0
fi
PATH=${PATH:+$PATH:}/usr/bin:/bin
case ${1:-} in
    mcp) if find_program && leave_plugin_folder; then exec "$found" mcp; else answer_mcp; fi ;;
    install) install ;;
    *) answer_hook "$@" 2>/dev/null ;;
esac
exit 0
