//go:build linux

// Command bench drives the real binary, and prints ratios to baselines that are
// measured in turn in the same run. docs/performance.md describes the method.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A bench is one run.
type bench struct {
	dir, program string
	others       []string // builds to compare the program with
	links        int
	turn         time.Duration
	rounds       int
	soak         time.Duration
	running      []*process
}

type part struct {
	name      string
	byDefault bool
	run       func()
}

func (b *bench) parts() []part {
	return []part{
		{"redirect", true, b.redirects}, {"create", true, b.creates}, {"list", true, b.lists}, {"stats", true, b.stats},
		{"start", true, b.starts}, {"import", true, b.imports}, {"export", false, b.exports},
		{"clicks", false, b.clicks}, {"kinds", false, b.kinds}, {"routing", false, b.routing}, {"guards", false, b.guards},
		{"bulk", false, b.bulk}, {"bulk-postgres", false, b.bulkOnPostgres},
		{"hooks", false, b.hooks}, {"connections", false, b.connections}, {"cores", false, b.cores},
		{"pages", true, b.pagesOnFile}, {"whole", false, b.wholeOnFile},
		{"commands", false, b.commandsOnFile}, {"commands-postgres", false, b.commandsOnPostgres}, {"soak", false, b.soakFile},
		{"load-postgres", false, b.loadPostgres}, {"pages-postgres", false, b.pagesOnPostgres}, {"whole-postgres", false, b.wholeOnPostgres},
		{"create-postgres", false, b.createsOnPostgres}, {"redirect-postgres", false, b.redirectsOnPostgres},
		{"misses-postgres", false, b.missesOnPostgres}, {"soak-postgres", false, b.soakPostgres},
		{"users", false, b.users}, {"check", false, b.checkPace}, {"check-background", false, b.checkInBackground},
		{"versus-redirect", false, b.versusRedirects}, {"versus-create", false, b.versusCreates},
		{"versus-list", false, b.versusLists}, {"versus-postgres", false, b.versusPostgres},
	}
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == "baseline" {
		log.Fatal(serveBaseline(os.Args[2], os.Args[3], os.Args[4]))
	}
	b := new(bench)
	flag.IntVar(&b.links, "links", 1_000_000, "the number of links")
	flag.DurationVar(&b.turn, "turn", time.Second, "the length of one turn of load")
	flag.IntVar(&b.rounds, "rounds", 15, "turns for each side; redirects take five times as many")
	flag.DurationVar(&b.soak, "soak", 5*time.Minute, "the length of the load at a fixed rate")
	flag.StringVar(&b.dir, "dir", "", "keep the generated data in this folder for later runs")
	flag.StringVar(&b.program, "program", "", "measure this executable instead of building one")
	flag.Func("versus", "another `executable` for the versus parts; repeat for more", func(program string) error {
		b.others = append(b.others, program)
		return nil
	})
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, "usage: go run ./internal/bench [flags] [part...]\nparts, * by default:")
		for _, p := range b.parts() {
			fmt.Fprint(os.Stderr, " ", p.name, map[bool]string{true: "*"}[p.byDefault])
		}
		fmt.Fprintln(os.Stderr)
		flag.PrintDefaults()
	}
	flag.Parse()
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(b.parts(), func(p part) bool { return p.name == name }) {
			flag.Usage()
			os.Exit(2)
		}
	}
	if err := b.run(flag.Args()); err != nil {
		log.Fatal("bench: ", err)
	}
}

// A failure ends the run. No figure is worth printing after one.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (b *bench) run(names []string) (err error) {
	defer func() {
		b.stopAll()
		switch p := recover().(type) {
		case nil:
		case failure:
			err = p
		default:
			panic(p)
		}
	}()
	must(exec.LookPath("wrk"))
	must(exec.LookPath("taskset"))
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "shorten-bench"))
		defer os.RemoveAll(b.dir)
	}
	check(os.MkdirAll(b.dir, 0o700))
	if b.program == "" {
		b.program = b.path("shorten")
		run(exec.Command("go", "build", "-o", b.program, "shorten"))
	}
	fmt.Printf("%d links, %s, %d cores, %s\n", b.links, runtime.Version(), runtime.NumCPU(), processorName())
	for _, p := range b.parts() {
		if slices.Contains(names, p.name) || len(names) == 0 && p.byDefault {
			fmt.Printf("\n%s\n", p.name)
			start, stolen := time.Now(), stolenTime()
			p.run()
			b.stopAll()
			report("time taken by the host", "%.1f%% of a core", 100*float64(stolenTime()-stolen)/float64(time.Since(start)))
		}
	}
	return nil
}

func (b *bench) path(format string, args ...any) string {
	return filepath.Join(b.dir, fmt.Sprintf(format, args...))
}

func processorName() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	_, after, _ := strings.Cut(string(info), "model name\t: ")
	name, _, _ := strings.Cut(after, "\n")
	return cmp.Or(name, runtime.GOARCH)
}

// stolenTime is how long the cores of a virtual machine have waited for their host. A run
// in which it grows says more about the host's other guests than about the program.
func stolenTime() time.Duration {
	const stealField, tick = 8, 10 * time.Millisecond
	fields := strings.Fields(string(must(os.ReadFile("/proc/stat"))))
	return time.Duration(must(strconv.Atoi(fields[stealField]))) * tick
}

func report(what, format string, args ...any) {
	fmt.Printf("  %-34s %s\n", what, fmt.Sprintf(format, args...))
}

// median times a task several times, after once to warm up.
func median(times int, task func()) time.Duration {
	task()
	durations := make([]time.Duration, times)
	for i := range durations {
		durations[i] = timed(task)
	}
	slices.Sort(durations)
	return durations[times/2]
}

func timed(task func()) time.Duration {
	start := time.Now()
	task()
	return time.Since(start)
}

func ms(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func compare(what string, ours time.Duration, against string, theirs time.Duration) {
	report(what, "%.2fx the time  %s, against %s %s", float64(ours)/float64(theirs), ms(ours), ms(theirs), against)
}
