#!/bin/sh
# The half of install.sh that runs on the server: setup.sh [DOMAIN[,DOMAIN...]]
# It puts the files beside it where the Debian package has them, and starts the service.
set -eu

fail() {
	echo "setup.sh: $*" >&2
	exit 1
}

[ -d /run/systemd/system ] || fail "this server does not run systemd"
[ "$(id -u)" = 0 ] || exec sudo sh "$0" "$@"
if dpkg-query --search /usr/bin/shorten >/dev/null 2>&1; then
	fail "shorten came from a package here; install a newer one, or run 'apt remove shorten' first"
fi
cd "$(dirname "$0")"
domains=${1-}
settings=/etc/default/shorten
data=/var/lib/shorten/shorten.db
# A slip in an upgrade must not take a domain, and so its links, off the air.
served=$(sed -n 's/^SHORTEN_DOMAIN=//p' $settings 2>/dev/null | tail -n 1)
if [ -n "$domains" ] && [ -n "$served" ] && [ "$domains" != "$served" ] && [ -e $data ]; then
	fail "this server has the domain $served; name none to upgrade, or change it in $settings"
fi

getent passwd shorten >/dev/null ||
	useradd --system --user-group --home-dir /var/lib/shorten --shell /usr/sbin/nologin shorten
# The rename leaves a whole executable in place at every moment.
install -m 0755 shorten /usr/bin/shorten.new
mv /usr/bin/shorten.new /usr/bin/shorten
install -D -m 0644 shorten.service /usr/lib/systemd/system/shorten.service
[ -e $settings ] || install -D -m 0600 shorten.env $settings

if [ -n "$domains" ] && [ "$domains" != "$served" ]; then
	sed -i '/^SHORTEN_DOMAIN=/d' $settings
	printf '\nSHORTEN_DOMAIN=%s\n' "$domains" >>$settings
fi

systemctl daemon-reload
systemctl enable --quiet shorten
if ! systemctl restart shorten; then
	journalctl --unit shorten --lines 10 --output cat --no-pager >&2
	fail "the service did not start; its settings are in $settings"
fi
cat <<END
$(/usr/bin/shorten version)
The service is running. Its settings are in $settings.
For a link that signs you in, run this on the server:
  sudo shorten --db $data login
END
