// Package guides has only tests. They type the commands of docs/guides.md and of the
// README into a shell, with the real program, and check what each recipe promises.
//
// Each recipe runs in Linux namespaces of its own, which play both the reader's computer
// and the server. There, loopback is the only network, /etc and /var/lib start empty, and
// the machine's other files cannot be changed. deploy/install.sh, git, curl, Caddy and the
// provider of single sign-on are real. These have stand-ins, which are in testdata and
// refuse what they do not know:
//
//   - ssh and scp run and copy on this machine.
//   - systemctl starts shorten as deploy/shorten.service says, and Caddy.
//   - apt-get only checks that the program is installed.
//   - crontab keeps the table in a file, from which the test runs the job.
//   - go takes the program that the test has built, and does not run the tests again.
//
// A test certificate stands in for Let's Encrypt; deploy/conformance tests the ordering of
// certificates.
package guides
