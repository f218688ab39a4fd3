# Sourced by the scripts beside it. `set_up FILE` makes sure of the system packages and of a Python
# environment with the requirements in FILE, and leaves that environment's interpreter in $python.
# It writes only to standard error.

project=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
cache=${REALMCHECK_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/realmcheck}

give_up() {
    echo "realmcheck: $*" >&2
    exit 3
}

missing_packages() {
    python3 -c 'import ensurepip' 2>/dev/null || echo python3 python3-venv
    command -v javac >/dev/null || echo default-jdk-headless
    command -v "${CC:-cc}" >/dev/null || echo gcc libc6-dev
    if [ -z "${REALMCHECK_TLC_JAR:-}" ] && [ ! -d "$cache/tlc" ]; then
        command -v mvn >/dev/null || echo maven
    fi
}

# Without root this only advises: each command says for itself which tool it lacks.
install_packages() {
    local packages
    read -ra packages <<<"$(missing_packages | tr '\n' ' ')"
    [ "${#packages[@]}" -gt 0 ] || return 0
    if [ "$EUID" -ne 0 ] || ! command -v apt-get >/dev/null; then
        echo "realmcheck: some tools are missing. On Debian or Ubuntu, run:" \
            "sudo apt-get install ${packages[*]}" >&2
        return 0
    fi
    echo "realmcheck: installing the Debian packages ${packages[*]}" >&2
    { apt-get -qq update &&
        DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${packages[@]}"
    } </dev/null >&2 || give_up "could not install ${packages[*]}"
}

create_environment() {
    local environment=$1 requirements=$2
    [ ! -e "$environment/ready" ] || return 0
    echo "realmcheck: setting up Python in $environment" >&2
    python3 -m venv --clear "$environment" >&2 &&
        "$environment/bin/python" -m pip install --quiet --disable-pip-version-check \
            --requirement "$project/$requirements" </dev/null >&2 &&
        touch "$environment/ready"
}

set_up() {
    local requirements=$1 environment
    mkdir -p "$cache" || give_up "cannot write to $cache; set REALMCHECK_HOME to another folder"
    cache=$(cd "$cache" && pwd)
    environment=$cache/python-$(cat "$project/requirements.txt" "$project/$requirements" | cksum | cut -d' ' -f1)
    python=$environment/bin/python
    [ -x "$python" ] || rm -f "$environment/ready"
    if [ ! -e "$environment/ready" ]; then
        install_packages
        python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
            give_up "Python 3.11 or later is needed as python3"
        (flock 9 && create_environment "$environment" "$requirements") 9>"$cache/setup.lock" ||
            give_up "could not install the Python packages in $requirements"
    fi
    export PYTHONPATH=$project/src PYTHONPYCACHEPREFIX=$cache/bytecode
    # That prefix hides the installed bytecode, so with this set each start would compile it all.
    unset PYTHONDONTWRITEBYTECODE
}
