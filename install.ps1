# Installs memstore on Windows, without administrator rights, then starts `memstore setup` with the same arguments.
# Run it again to upgrade or repair. It takes the variables that install.sh takes; see docs/using/install.md.
#
#   ~\.local\bin\memstore.exe starts the Python of one environment in ~\.local\share\memstore-cli, which has an
#   env.PID.XXXXXX for each install. The file `current` there names it.
#
# It keeps to what Windows PowerShell 5.1 has, and to ASCII. 5.1 drops a double quote from a program's argument, so
# the Python in here has none.

# PowerShell runs none of this before it has read the last brace, and `irm | iex` leaves nothing in the user's session.
& {
param($scriptFile, $setupArguments)

# A team's server fills these in.
$served_by = ''
$served_wheel = ''

$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
# What the steps hand on to one another.
$it = @{ server = ''; revision = '' }
$mark = 'Made by the installer of memstore.'
$environmentName = '^env\.(\d+)\.[A-Za-z0-9]{6}$'

# Exits with 2 for a Python that is too old. Otherwise prints what keeps it from holding a store, if anything does.
$pythonCheck = @'
import sys
if sys.version_info < (3, 11):
    sys.exit(2)
try:
    import sqlite3
except ImportError:
    print('cannot load SQLite')
else:
    if sqlite3.sqlite_version_info < (3, 35):
        print('has SQLite ' + sqlite3.sqlite_version)
    elif ('ENABLE_FTS5',) not in sqlite3.connect(':memory:').execute('PRAGMA compile_options'):
        print('has a SQLite without FTS5')
'@

# Unlike pip's launcher, this one moves with the home folder, and keeps a project's PYTHONPATH and PYTHONHOME out.
$writeLauncher = @'
import os, sys
from distlib.scripts import ScriptMaker
folder, name, mark = sys.argv[1:]
maker, python, quote = ScriptMaker(None, folder), os.path.abspath(sys.executable), chr(34)
maker.variants = {''}
maker.executable = quote + python + quote
if all(path.lower().startswith(os.path.expanduser('~').lower() + os.sep) for path in (python, os.path.abspath(folder))):
    # After a relative path in quotes, the launcher would drop the -I.
    if ' ' not in (relative := os.path.relpath(python, folder)):
        maker.executable = '<launcher_dir>' + os.sep + relative
maker.script_template = '# ' + mark + '\nfrom setup_cli.main import main\nmain()\n'
maker.make(name + ' = setup_cli.main:main', {'interpreter_args': ['-I']})
'@

# pip and uv go on past an extra that does not exist.
$extrasCheck = @'
import importlib.metadata, sys
known = importlib.metadata.metadata('memstore-cli').get_all('Provides-Extra')
for extra in sys.argv[1].split(','):
    if extra not in known:
        sys.exit('memstore has no extra named ' + extra + '. It has: ' + ', '.join(known))
'@

function Say($text) {
    [Console]::Error.WriteLine($text -join [Environment]::NewLine)
}

function Find-Program($name) {
    Get-Command $name -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1 -ExpandProperty Source
}

function Get-FirstSet {
    $args | Where-Object { $_ } | Select-Object -First 1
}

function Get-Absolute($path) {
    if ($path -match '^~[\\/]') { $path = Join-Path $HOME $path.Substring(2) }
    [IO.Path]::GetFullPath([IO.Path]::Combine($PWD.ProviderPath, $path)).TrimEnd('\', '/')
}

# So that it still holds when the home folder has moved.
function Get-FromHome($path) {
    $isInside = $path.StartsWith($HOME + [IO.Path]::DirectorySeparatorChar, 'OrdinalIgnoreCase')
    if ($isInside) { '~' + $path.Substring($HOME.Length) } else { $path }
}

function Get-Quoted($text) {
    "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
}

# Runs a program that has to succeed. What it writes to stderr is no failure, though 5.1 can take it for one.
function Invoke-Program($program) {
    $ErrorActionPreference = 'Continue'
    $global:LASTEXITCODE = 1
    & $program @args
    if ($LASTEXITCODE) { throw 'The install failed for the reason above. Any earlier version is as it was. Fix that and run this again.' }
}

# Returns its output, and leaves $LASTEXITCODE.
function Invoke-Quietly($program) {
    $ErrorActionPreference = 'Continue'
    $global:LASTEXITCODE = 1
    & $program @args 2>$null
}

# A virus scanner holds a new file for a moment.
function Move-WhenFree($from, $to) {
    foreach ($attempt in 1..50) {
        try { return [IO.File]::Move($from, $to) } catch { Start-Sleep -Milliseconds 100 }
    }
    throw "Could not write $to. Make its folder writable, then run this again."
}

function Get-Current {
    $file = Join-Path $it.root 'current'
    if ([IO.File]::Exists($file)) { [IO.File]::ReadAllText($file).Trim() }
}

# A value from the last install's receipt.
function Get-Recorded($name) {
    $receipt = "$($it.root)/$(Get-Current)/receipt"
    if (-not [IO.File]::Exists($receipt)) { return }
    [IO.File]::ReadAllLines($receipt) -like "$name=*" | ForEach-Object { $_.Substring($name.Length + 1) }
}

function Select-Folders {
    $it.root = Get-Absolute (Get-FirstSet $env:MEMSTORE_PROGRAM_DIR '~/.local/share/memstore-cli')
    $current = Join-Path $it.root 'current'
    if ((Test-Path -LiteralPath $current) -and "$(Get-Current)" -notmatch $environmentName) {
        throw "$current exists, and this installer did not make it. Move it away, or set MEMSTORE_PROGRAM_DIR to another folder."
    }
    $it.bin = Get-Absolute (Get-FirstSet $env:MEMSTORE_INSTALL_DIR (Get-Recorded 'bin') '~/.local/bin')
    $it.command = Join-Path $it.bin 'memstore.exe'
    if ([IO.File]::Exists($it.command) -and -not [IO.File]::ReadAllText($it.command, [Text.Encoding]::ASCII).Contains($mark)) {
        throw "$($it.command) exists, and this installer did not make it. If uv or pipx did, run ``memstore upgrade``. Otherwise move it away, then run this again."
    }
}

function Select-Source {
    $it.sha256 = "$env:MEMSTORE_SHA256"
    if ($env:MEMSTORE_SOURCE) {
        $it.source = $env:MEMSTORE_SOURCE
    } elseif ($served_by) {
        $it.source, $it.server = $served_wheel, $served_by
    } elseif ($scriptFile -and [IO.File]::Exists([IO.Path]::GetDirectoryName($scriptFile) + '/setup_cli/main.py')) {
        $it.source = [IO.Path]::GetDirectoryName($scriptFile)
    } else {
        $it.source, $it.server = "$(Get-Recorded 'source')", "$(Get-Recorded 'server')"
        $it.sha256 = "$(Get-FirstSet $it.sha256 (Get-Recorded 'sha256'))"
    }
    if (-not $it.source) {
        throw ('There is nothing to install from: memstore is in no package index. Do one of these:',
            "  - use the /install.ps1 of your team's memstore server",
            '  - run .\install.ps1 in a checkout',
            '  - set $env:MEMSTORE_SOURCE to a folder, a wheel or a git URL' -join "`n")
    }
    if ("$($it.source)$($it.bin)" -match '[\r\n]') {
        throw 'The source and the install folder cannot have a line break in their names. Rename it.'
    }
    if ($it.source -match '^(.*)#sha256=(.*)$') { $it.source, $it.sha256 = $Matches[1], $Matches[2] }
}

# Whatever passes is a path or a URL, so no installer can take it for a name to look up.
function Resolve-Source {
    switch -Regex ($it.source) {
        '^git\+.*://' { $it.kind = 'git'; break }
        '^https?://.*(\.whl(\?.*)?|\.tar\.gz)$' { $it.kind = 'download'; break }
        '^file://.*\.whl$' { $it.kind, $it.source = 'file', ([Uri]$_).LocalPath; break }
        '://' { $it.kind, $it.source = 'git', "git+$_"; break }
        '^([\w.-]+@[\w.-]+):(.*)$' { $it.kind, $it.source = 'git', "git+ssh://$($Matches[1])/$($Matches[2])"; break }
        default { $it.kind, $it.source = 'file', (Get-Absolute $_) }
    }
    $isWheel = $it.kind -ne 'git' -and $it.source -match '\.(whl(\?.*)?|tar\.gz)$'
    $secure = '^(git\+)?(https://|ssh://|file://|http://(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?(/|$))'
    if ($it.kind -eq 'file') {
        if (-not [IO.File]::Exists($(if ($isWheel) { $it.source } else { "$($it.source)/pyproject.toml" }))) {
            throw "There is no checkout or wheel at $($it.source). Name one, or a git URL, in MEMSTORE_SOURCE."
        }
    } elseif ($it.source -notmatch $secure) {
        throw 'memstore is not installed over a connection that others can alter. Use an https:// address.'
    }
    if ($it.sha256 -and -not $isWheel) { throw 'Only a wheel has a SHA-256 to check. Remove MEMSTORE_SHA256.' }
    if (($it.sha256 -or $it.kind -eq 'download') -and $it.sha256 -notmatch '^[0-9a-f]{64}$') {
        throw 'The wheel needs its SHA-256, as 64 hex digits. End its address in #sha256=..., or set MEMSTORE_SHA256.'
    }
    if ($it.kind -eq 'git' -and -not (Find-Program 'git')) { throw 'A git URL needs git. Install that, then run this again.' }
}

function Select-Version {
    $it.version = "$env:MEMSTORE_VERSION"
    if ($it.kind -ne 'git' -or -not $it.version) { return }
    if ($it.source -match '://[^/]*/.*@') {
        throw 'The git URL names a revision, and so does MEMSTORE_VERSION. Leave one of them out.'
    }
    $null = Invoke-Quietly (Find-Program 'git') ls-remote --exit-code --tags $it.source.Substring(4) "v$($it.version)"
    $it.revision = if ($LASTEXITCODE) { "@$($it.version)" } else { "@v$($it.version)" }
    $it.version = ''
}

# Windows has no empty variables, so a lone comma asks for none.
function Select-Extras {
    $it.extras = ("$(Get-FirstSet $env:MEMSTORE_EXTRAS (Get-Recorded 'extras'))" -replace '[, ]+', ',').Trim(',')
    if ($it.extras -cmatch '[^a-z0-9,-]') { throw 'MEMSTORE_EXTRAS takes names with commas between them, such as: server,semantic' }
}

function Stop-WithoutPython($reason) {
    throw ("memstore needs Python 3.11 or newer, whose SQLite is 3.35 or newer with FTS5, and $reason. Install one, then run this again:",
        '  winget install Python.Python.3.13' -join "`n")
}

function Select-Backend {
    $it.uv = Find-Program 'uv'
    $it.backend = if ($it.uv) { 'uv' } else { 'venv' }
    if ($it.uv) { return }
    $reason = 'there is none on PATH'
    foreach ($python in Get-Command py, python3, python -All -CommandType Application -ErrorAction SilentlyContinue) {
        $fault = Invoke-Quietly $python.Source -I -c $pythonCheck
        if ($LASTEXITCODE) { continue }
        if (-not $fault) { $it.basePython = $python.Source; return }
        $reason = "$($python.Source) $fault"
    }
    Stop-WithoutPython $reason
}

# Away from the current folder, whose project could name another index or Python.
function Invoke-Uv {
    Invoke-Program $it.uv --quiet --directory $it.environment @args
}

function Invoke-Python {
    Invoke-Program $it.python -I @args
}

function New-Environment {
    $name = "env.$PID." + [Guid]::NewGuid().ToString('N').Substring(0, 6)
    $it.environment = Join-Path $it.root $name
    $it.python = Join-Path $it.environment 'Scripts/python.exe'
    $it.launcher = Join-Path $it.bin "memstore-$PID.exe"
    try {
        $null = [IO.Directory]::CreateDirectory($it.bin), [IO.Directory]::CreateDirectory($it.environment)
    } catch {
        throw "Make $($it.root) and $($it.bin) writable, then run this again."
    }
    Say "Installing memstore with $($it.backend) ..."
    if (-not $it.uv) { return Invoke-Program $it.basePython -I -m venv $it.environment }
    try { Invoke-Uv venv --no-project --python '>=3.11' $it.environment } catch { Stop-WithoutPython 'uv could not provide one' }
    $fault = Invoke-Python -c $pythonCheck
    if ($fault) { Stop-WithoutPython "the one that uv chose $fault" }
}

function Get-Package {
    $it.package = $it.source
    if ($it.kind -eq 'download') {
        $it.package = Join-Path $it.environment ($it.source -replace '\?.*$' -replace '^.*[\\/]')
        try {
            [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
            $client = New-Object Net.WebClient
            if ($it.source -like 'http:*') { $client.Proxy = $null }
            $client.DownloadFile($it.source, $it.package)
        } catch {
            $again = if ($it.server) { " Try: irm $($it.server)/install.ps1 | iex" }
            throw "The wheel could not be downloaded ($($_.Exception.GetBaseException().Message)).$again"
        }
    }
    if (-not $it.sha256) { return }
    $digest = [Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes($it.package))
    $found = -join ($digest | ForEach-Object { $_.ToString('x2') })
    if ($found -ne $it.sha256) { throw "The wheel is not the expected one: its SHA-256 is $found, not $($it.sha256)." }
}

function Install-Package {
    $address = $it.package + $it.revision
    if ($it.kind -ne 'git') {
        $address = Invoke-Python -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' $it.package
    }
    $requirement = if ($it.extras) { "memstore-cli[$($it.extras)] @ $address" } else { "memstore-cli @ $address" }
    if ($it.uv) {
        # By default uv would reuse its last build of a folder, and share files with the copy that is being repaired.
        Invoke-Uv pip install --python $it.python --compile-bytecode --link-mode copy --reinstall-package memstore-cli $requirement 'distlib>=0.3.9'
    } else {
        Invoke-Python -m pip --quiet --disable-pip-version-check --no-input install --compile --no-user --no-warn-script-location $requirement 'distlib>=0.3.9'
    }
    Invoke-Python -c $writeLauncher $it.bin "memstore-$PID" $mark
    # It only saves time, so a version that has no such step installs all the same.
    $null = Invoke-Quietly $it.python -I -m setup_cli.install.program.pack_bytecode
}

function Test-Program {
    $null = Invoke-Program $it.launcher --help
    $it.installed = "$(Invoke-Program $it.launcher --version)".Trim()
    if ($it.version -and $it.installed -ne "memstore $($it.version -replace '^v')") {
        throw "This source holds $($it.installed), and MEMSTORE_VERSION asks for $($it.version)."
    }
    if ($it.extras) { Invoke-Python -c $extrasCheck $it.extras }
}

function Write-Receipt {
    $lines = "backend=$($it.backend)", "source=$(Get-FromHome $it.source)", "sha256=$($it.sha256)", "server=$($it.server)",
        "extras=$($it.extras)", "bin=$(Get-FromHome $it.bin)"
    [IO.File]::WriteAllText((Join-Path $it.environment 'receipt'), ($lines -join "`n") + "`n")
}

# A running program cannot be replaced or deleted, but it can be renamed.
function Switch-Over {
    $it.previous = Get-Current
    $aside = "$($it.command).$([IO.Path]::GetFileName($it.environment)).old"
    if ([IO.File]::Exists($it.command)) { Move-WhenFree $it.command $aside }
    try {
        Move-WhenFree $it.launcher $it.command
    } catch {
        if ([IO.File]::Exists($aside)) { Move-WhenFree $aside $it.command }
        throw
    }
    $it.isInUse = $true
    [IO.File]::WriteAllText((Join-Path $it.root 'current'), [IO.Path]::GetFileName($it.environment))
    Say "Installed $($it.installed) as $($it.command)"
}

function Remove-Unfinished {
    if ($it.isInUse -or -not $it.environment) { return }
    Remove-Item -Recurse -Force -LiteralPath $it.environment, $it.launcher -ErrorAction SilentlyContinue
}

# An open agent may still be running an earlier one, and another installer may be filling its own.
function Remove-Unused {
    foreach ($old in [IO.Directory]::GetFiles($it.bin, 'memstore.exe.env.*.old')) {
        try { [IO.File]::Delete($old) } catch { }
    }
    foreach ($old in [IO.Directory]::GetDirectories($it.root)) {
        $name = [IO.Path]::GetFileName($old)
        if ($name -in $it.previous, (Get-Current) -or $name -notmatch $environmentName) { continue }
        if ($Matches[1] -ne $PID -and (Get-Process -Id $Matches[1] -ErrorAction SilentlyContinue)) { continue }
        try {
            # Windows lets nobody write to a program that is running.
            [IO.File]::Open("$old/Scripts/python.exe", 'Open', 'ReadWrite').Close()
            [IO.Directory]::Delete($old, $true)
        } catch { }
    }
}

function Show-PathAdvice {
    $first = Find-Program 'memstore.exe'
    if (-not $first) {
        Say "$($it.bin) is not on your PATH. Agents do not need that.", 'To type `memstore` yourself, run this, and open a new terminal:'
    } elseif ($first -ne $it.command) {
        Say "Typing ``memstore`` runs $first, which shadows this one. Agents are not affected.", 'Remove that one, or run this, and open a new terminal:'
    } else {
        return
    }
    Say "  [Environment]::SetEnvironmentVariable('Path', $(Get-Quoted "$($it.bin);") + [Environment]::GetEnvironmentVariable('Path', 'User'), 'User')"
}

function Start-Setup {
    $words = @(@($served_by) + $setupArguments | Where-Object { "$_" })
    if ([Console]::IsInputRedirected -and -not $setupArguments) {
        Say 'There is no terminal to ask on, so no agent was set up.', 'To finish, run this, with --yes if nothing may ask:',
            "  & $(Get-Quoted $it.command) setup$(if ($served_by) { ' ' + (Get-Quoted $served_by) })"
        return
    }
    $ErrorActionPreference = 'Continue'
    & $it.command setup @words
}

try {
    Select-Folders
    Select-Source
    Resolve-Source
    Select-Version
    Select-Extras
    Select-Backend
    New-Environment
    Get-Package
    Install-Package
    Test-Program
    Write-Receipt
    Switch-Over
    Remove-Unused
    Show-PathAdvice
} catch {
    # `exit` would close the window of someone who piped this into iex.
    if (-not $scriptFile) { throw $_.Exception.Message }
    Say $_.Exception.Message
    exit 1
} finally {
    Remove-Unfinished
}
$global:LASTEXITCODE = 0
if ("$env:MEMSTORE_NO_SETUP" -in '', '0') { Start-Setup }
if ($scriptFile) { exit $LASTEXITCODE }
} $MyInvocation.MyCommand.Path $args
