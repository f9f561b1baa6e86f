# The release workflow runs this for a tag. To publish nothing, from the top of a clone:
#   goreleaser release --snapshot --clean --config deploy/goreleaser.yaml
version: 2
project_name: shorten

# The time makes each build an upgrade of the last, with or without a tag.
snapshot:
  version_template: '{{ envOrDefault "VERSION" (printf "%s+%s" .Version (.Now.Format "20060102150405")) }}'

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X shorten/internal/cli.linkedRelease={{ .Version }}"]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README*, docs/*.md]

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    description: URL shortener in one executable and one file
    maintainer: The shorten authors
    license: MIT
    section: web
    dependencies: [ca-certificates, init-system-helpers, passwd, procps]
    contents:
      - src: deploy/shorten.service
        dst: /usr/lib/systemd/system/shorten.service
      - src: deploy/shorten.env
        dst: /etc/default/shorten
        type: config|noreplace
        file_info: {mode: 0600} # It may come to hold a database's password.
      - src: LICENSE
        dst: /usr/share/doc/shorten/copyright
    scripts:
      postinstall: deploy/debian/postinst
      preremove: deploy/debian/prerm

changelog:
  disable: true
release:
  prerelease: auto
