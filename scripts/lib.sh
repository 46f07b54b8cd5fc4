# shellcheck shell=sh
# What the scripts share. The caller sets $root to the checkout.
# Nothing here reads stdin, and messages go to stderr: both streams belong to the program that follows.
# Functions run in subshells where they can, so that their variables never reach that program.
: "${root:?}"

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
	say "$@"
	exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# cache_dir prints oa's own cache folder, by the rule of config.FindHome.
cache_dir() (
	if [ -n "${OA_CACHE:-}" ]; then
		dir=$OA_CACHE
	elif [ "${XDG_CACHE_HOME:+x}" ] && [ "${XDG_CACHE_HOME#/}" != "$XDG_CACHE_HOME" ]; then
		dir=$XDG_CACHE_HOME/open-agents
	elif [ -z "${HOME:-}" ]; then
		die "cannot tell where your home folder is; set HOME or OA_CACHE"
	elif [ "$(uname -s)" = Darwin ]; then
		dir=$HOME/Library/Caches/open-agents
	else
		dir=$HOME/.cache/open-agents
	fi
	case $dir in
	/*) echo "$dir" ;;
	\~/*) echo "$HOME/${dir#??}" ;;
	*) echo "$PWD/$dir" ;;
	esac
)

# native_go runs go in the checkout, for this machine, whatever workspace or target the user has set.
native_go() (
	cd "$root" && GOWORK=off GOOS='' GOARCH='' CGO_ENABLED=0 go "$@" </dev/null
)

# check_go fails unless Go is as new as go.mod asks, or can fetch such a toolchain.
check_go() (
	wanted=$(sed -n 's/^go \(1\.[0-9]*\).*/\1/p' "$root/go.mod")
	repair="install Go $wanted or later from https://go.dev/dl/"
	have go || die "Go is not on PATH; $repair"
	version=$(native_go version) || die "this Go cannot build oa; $repair"
	minor=$(echo "$version" | sed -n 's/.* go1\.\([0-9]*\).*/\1/p')
	[ "${minor:-0}" -ge "${wanted#1.}" ] || die "${version#go version } is too old; $repair"
)

# build PACKAGE builds a program of this checkout into the cache, and prints its path.
# An unchanged program keeps its file and its time, because a newer oa restarts the daemon.
build() (
	# Each checkout has a folder of its own, or two would replace each other's build.
	dir=$(cache_dir)/builds/$(printf %s "$root" | cksum | cut -d' ' -f1) || exit
	program=$dir/${1##*/}$(native_go env GOEXE)
	# Git refuses to describe a checkout that belongs to another user.
	flags="-buildvcs=false -mod=readonly"
	export GOBIN="$dir"
	# shellcheck disable=SC2086 # The flags are separate words.
	if [ ! -x "$program" ] || [ "$(native_go list $flags -f '{{.Stale}}' "$1" 2>/dev/null)" != false ]; then
		(umask 077 && mkdir -p "$dir") && [ -w "$dir" ] || die "cannot write to $dir; set OA_CACHE to a folder of your own"
		say "building ${1##*/}"
		fresh=$program.$$
		trap 'rm -f "$fresh"' EXIT
		trap 'exit 130' INT TERM HUP
		native_go build $flags -o "$fresh" "$1" >&2 || die "the build failed; Go's own message is above"
		# A rename leaves a running copy whole.
		cmp -s "$fresh" "$program" || mv -f "$fresh" "$program" || exit
	fi
	echo "$program"
)

# as_root runs a command as root. sudo asks for a password only where there is a terminal.
as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	elif ! have sudo; then
		say "installing needs root, and there is no sudo"
		return 1
	elif [ -t 2 ]; then
		sudo "$@"
	else
		sudo -n "$@"
	fi
}

# package_of MANAGER COMMAND prints the packages that provide a command.
package_of() {
	case $1:$2 in
	*:bwrap) echo bubblewrap ;;
	apt-get:zbarimg) echo zbar-tools ;;
	*:zbarimg) echo zbar ;;
	*:rg) echo ripgrep ;;
	*:systemd-analyze) echo systemd ;;
	apt-get:dbus-daemon | pacman:dbus-daemon) echo dbus ;;
	*:setsid | *:setpriv) echo util-linux ;;
	apt-get:cc) echo gcc libc6-dev ;;
	*:cc) echo gcc ;;
	apt-get:portaudio) echo portaudio19-dev pkg-config ;;
	dnf:portaudio) echo portaudio-devel pkgconf-pkg-config ;;
	*:portaudio) echo portaudio pkgconf ;;
	apt-get:alsa-pulse) echo libasound2-plugins ;;
	dnf:alsa-pulse) echo alsa-plugins-pulseaudio ;;
	*:alsa-pulse) echo alsa-plugins ;;
	pacman:pactl) echo libpulse ;;
	*:pactl) echo pulseaudio-utils ;;
	apt-get:tesseract) echo tesseract-ocr ;;
	pacman:tesseract) echo tesseract tesseract-data-eng ;;
	dnf:ffmpeg) echo ffmpeg-free ;;
	brew:node | brew:npm) echo node ;;
	*:node) echo nodejs ;;
	pacman:python3 | brew:python3 | brew:pip3) echo python ;;
	pacman:pip3) echo python-pip ;;
	*:pip3) echo python3-pip ;;
	*) echo "$2" ;;
	esac
}

# provided NAME is have, for the libraries that package_of knows too.
provided() {
	case $1 in
	portaudio) pkg-config --exists portaudio-2.0 2>/dev/null ;;
	alsa-pulse) [ -n "$(find /usr/lib/alsa-lib /usr/lib64/alsa-lib /usr/lib/*/alsa-lib -name libasound_module_pcm_pulse.so 2>/dev/null)" ] ;;
	*) have "$1" ;;
	esac
}

# voice_needs prints what the cgo packages need to build, and their tests to run.
voice_needs() {
	echo cc portaudio ffmpeg espeak-ng
	[ "$(uname -s)" = Linux ] || return 0
	echo pactl alsa-pulse
	# The package could replace a desktop's own sound server.
	have pipewire || echo pulseaudio
}

# need COMMAND… installs those that are missing, with the system's package manager.
need() (
	missing='' packages=''
	for manager in apt-get dnf pacman brew ''; do
		have "$manager" && break
	done
	for name; do
		provided "$name" || missing="$missing $name" packages="$packages $(package_of "$manager" "$name")"
	done
	[ -n "$missing" ] || exit 0
	say "installing$packages"
	# shellcheck disable=SC2086 # The packages are separate words.
	case $manager in
	apt-get) apt_install $packages ;;
	dnf) as_root dnf install -y $packages ;;
	# pacman is never refreshed: that would leave a partial upgrade.
	pacman) as_root pacman -S --needed --noconfirm $packages ;;
	brew) brew install $packages ;;
	*) say "found none of apt-get, dnf, pacman and brew" && false ;;
	esac </dev/null >&2 || die "could not install$packages; install by hand what provides:$missing"
)

# need_desktops installs the window systems and the programs that the desktop's tests and benchmarks run. It knows only Debian's names.
need_desktops() (
	packages='xvfb openbox twm picom dbus at-spi2-core xdotool xclip xterm x11-xkb-utils x11-xserver-utils i3lock xsecurelock xscreensaver
		sway swaylock xwayland wl-clipboard qtwayland5 mousepad galculator zenity chromium tesseract-ocr fonts-dejavu-core adwaita-icon-theme
		python3-gi gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-tk python3-pyqt5'
	# shellcheck disable=SC2086 # The packages are separate words.
	have dpkg-query || die "install what Debian calls:" $packages
	missing=''
	for name in $packages; do
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing="$missing $name"
	done
	[ -n "$missing" ] || exit 0
	say "installing$missing"
	# shellcheck disable=SC2086 # As above.
	apt_install $missing </dev/null >&2 || die "could not install$missing"
)

apt_install() {
	# One broken source fails the update, though the others may hold all that is wanted.
	as_root apt-get update -qq || true
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "$@"
}

# judge_tests LOG STATUS NAME [EXCUSE] fails for a `go test -v` that failed, or in which a test skipped
# for a reason that the pattern EXCUSE does not match. Outside data sets are no part of a clone, so their lack is excused.
judge_tests() (
	if [ "$2" != 0 ]; then
		grep -v -e '^=== ' -e '--- PASS' "$1" >&2
		die "the $3 tests failed"
	fi
	grep '^ok' "$1"
	excuse=${4:-no excuse}
	[ -n "${OA_CORPUS:-}" ] || excuse="$excuse|OA_CORPUS"
	if [ "$(grep -c -e '--- SKIP' "$1")" -gt "$(grep -c -E "\.go:[0-9]+: .*($excuse)" "$1")" ]; then
		grep -B 1 -e '--- SKIP' "$1" >&2
		die "a test that skips here has failed"
	fi
)
