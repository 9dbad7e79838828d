#!/bin/sh
# Makes archives.tar.gz, which is checked in so that the tests need no bzip2, xz, zstd or zip.
set -eu
made=$(realpath "$(dirname "$0")")/archives.tar.gz work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
umask 022
export LC_ALL=C.UTF-8 TAR_OPTIONS="--owner=0 --group=0 --numeric-owner"
mkdir -p src/app-1/bin src/app-1/empty; cd src
echo tool >app-1/bin/tool; chmod 4755 app-1/bin/tool; echo é >'app-1/é f'; chmod 640 'app-1/é f'
for kind in tar tar.gz tar.bz2 tar.xz tar.zst; do tar caf ../a.$kind app-1; done; zip -qr ../a.zip app-1
cd ..; echo plain >plain; gzip -k plain; bzip2 -k plain; xz -k plain; zstd -q plain; cp a.tar.gz unnamed
sha256sum plain a.zip | sed 's/$/\r/' >SUMS; sha1sum --tag a.tar >BSD; tar czf one.tgz plain
head -c 3000000 /dev/zero >big; tar cf big.tar big; zip -q big.zip big; gzip big
for tool in gzip bzip2 xz 'zstd -q'; do $tool -k big.tar; done
head -c 100 a.tar.xz >cut.tar.xz; head -c 100 a.tar.bz2 >cut.tar.bz2; head -c 100 a.tar.zst >cut.tar.zst
zip -q0 whole.zip plain; sed "s/plain$/plane/" whole.zip >damaged.zip
mkdir many; (cd many; touch $(seq 30)); tar cf many.tar many
(cd src; tar cPf ../climbs.tar app-1 ../plain; zip -q ../climbs.zip ../plain)
rm -r src many
tar czf "$made" .
