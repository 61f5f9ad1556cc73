# Starts memstore for a plugin's hook on Windows: `launcher.ps1 hook ...`.
# Where the program is missing it answers in its place, and installs it in the background, as launcher.sh does.
# It keeps to what Windows PowerShell 5.1 has, and to ASCII.

$state = Join-Path $HOME '.cache/memstore-plugin'
$lock = Join-Path $state 'lock'
$failed = Join-Path $state 'failed'
$settings = @{}
$settingsFile = Join-Path $PSScriptRoot 'launcher.conf'
if ([IO.File]::Exists($settingsFile)) {
    foreach ($line in [IO.File]::ReadAllLines($settingsFile)) {
        $key, $value = $line -split '=', 2
        $settings[$key] = $value
    }
}

function Find-Program {
    foreach ($folder in @(Join-Path $HOME '.local/bin') + ($env:PATH -split [IO.Path]::PathSeparator)) {
        # A relative folder would be one in the project.
        if ($folder -match '^([A-Za-z]:)?[\\/]' -and [IO.File]::Exists("$folder/memstore.exe")) {
            return "$folder/memstore.exe"
        }
    }
}

# The marketplace that a host uses this plugin in, or copied it from. Only one in the user's own folder counts: on
# another machine, anyone might have made a folder at the same path.
function Find-Checkout {
    $folders = @($settings.checkout, "$PSScriptRoot/../..")
    if ($PSScriptRoot -match '^(.*)[\\/]plugins[\\/]cache[\\/]([^\\/]+)[\\/]memstore[\\/]') {
        $folders += "$($Matches[1])/.tmp/marketplaces/$($Matches[2])"
    }
    $folders | Where-Object {
        $_ -and [IO.File]::Exists("$_/setup_cli/main.py") -and
        [IO.Path]::GetFullPath($_).StartsWith($HOME + [IO.Path]::DirectorySeparatorChar, 'OrdinalIgnoreCase')
    } | Select-Object -First 1
}

function Test-NewerThan($minutes, $path) {
    (Test-Path -LiteralPath $path) -and (Get-Item -Force -LiteralPath $path).LastWriteTime -gt (Get-Date).AddMinutes(-$minutes)
}

function Install-Program($checkout) {
    # A repository can set a hook's environment, and must not choose what is installed, or where.
    Get-ChildItem env: | Where-Object { $_.Name -match '^(MEMSTORE|PIP|UV|GIT|XDG)_' } | Remove-Item
    $env:MEMSTORE_NO_SETUP = '1'
    $env:GIT_TERMINAL_PROMPT = '0'
    $installer = Join-Path $lock 'install.ps1'
    try {
        if ($settings.server) {
            [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
            $script = Invoke-RestMethod -UseBasicParsing -MaximumRedirection 0 -TimeoutSec 120 "$($settings.server)/install.ps1"
            [IO.File]::WriteAllText($installer, $script, [Text.Encoding]::UTF8)
        } elseif ($settings.git) {
            git clone --quiet --depth 1 -- $settings.git "$lock/source"
            $env:MEMSTORE_SOURCE = "git+$($settings.git)"
            $installer = "$lock/source/install.ps1"
        } else {
            $installer = "$checkout/install.ps1"
        }
        $said = & $powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass -File $installer 2>&1 | Out-String
    } catch {
        $said = "$_"
    }
    [IO.File]::WriteAllText((Join-Path $state 'install.log'), $said)
    if (-not (Find-Program)) { [IO.File]::WriteAllText($failed, '') }
    Remove-Item -Recurse -Force -LiteralPath $lock
}

function Start-Install {
    if (Test-NewerThan 60 $failed) { return $false }
    if (Test-NewerThan 30 $lock) { return $true }
    # What an install that was killed left behind.
    if (Test-Path -LiteralPath $lock) { Remove-Item -Recurse -Force -LiteralPath $lock }
    $null = [IO.Directory]::CreateDirectory($lock)
    # Through the shell, so that it gets none of the hook's streams: hosts wait for those.
    $start = New-Object Diagnostics.ProcessStartInfo $powershell
    $start.Arguments = "-NoProfile -NonInteractive -ExecutionPolicy Bypass -File `"$PSCommandPath`" install"
    $start.WorkingDirectory = $state
    $start.UseShellExecute = $true
    $start.WindowStyle = 'Hidden'
    $null = [Diagnostics.Process]::Start($start)
    $true
}

# Starts the install if it can, and returns what the user should hear.
function Get-News {
    $from = if ($settings.server) { $settings.server } else { 'a clone of the memstore repository' }
    $byHand = "run install.ps1 from $from in PowerShell"
    if ($program) {
        "memstore is off, because its program cannot start, as when the Python under it was removed. To repair it, $byHand"
    } elseif (-not ($settings.server -or $settings.git -or (Find-Checkout))) {
        "the memstore plugin is on, but its program is not installed, so there is no memory yet. To install it, $byHand"
    } elseif (Start-Install) {
        $join = if ($settings.server) { " $($settings.server)" } else { '' }
        if ($settings.org) { $join += " --org $($settings.org)" }
        "memstore is being installed in the background, and memory starts with the next conversation. For its tools, then run: memstore setup$join"
    } else {
        "memstore could not be installed (see ~\.cache\memstore-plugin\install.log), so there is no memory yet. To try again now, $byHand"
    }
}

$program = Find-Program
if ($args[0] -eq 'hook' -and $program) {
    # The program always answers and exits 0. One that cannot even start does neither.
    try { & $program @args } catch { $LASTEXITCODE = 1 }
    if ($LASTEXITCODE -eq 0) { exit 0 }
}
$powershell = @(Get-Command powershell, pwsh -CommandType Application -ErrorAction SilentlyContinue)[0].Source
if ($args[0] -eq 'install') {
    Install-Program $(if ($args[1]) { $args[1] } else { Find-Checkout })
    exit 0
}

# It is said once in a conversation, as that starts.
$reply = @{}
try {
    $payload = [Console]::In.ReadToEnd()
    $isCopilots = $args -contains 'sessionStart'
    if ($isCopilots -or $payload -cmatch '"hook_event_name"\s*:\s*"SessionStart"') {
        $text = "Tell the user this once, briefly, and go on with their request: $(Get-News)"
        $reply = @{ additionalContext = $text }
        if (-not $isCopilots) { $reply = @{ hookSpecificOutput = $reply + @{ hookEventName = 'SessionStart' } } }
    }
} finally {
    ConvertTo-Json -Compress $reply
    exit 0
}
