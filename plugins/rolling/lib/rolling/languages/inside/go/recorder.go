// Package recorder notes which functions each test reaches. An overlay adds it to the project's
// module, and begins each of the project's functions with a call of Reach, Test or Method.
//
// Each process writes a log of its own, in which functions are identified by number:
//
//	begin TEST PARENT FUNCTION NAME
//	reach TEST FUNCTION
//	end TEST SECONDS
//	mark NUMBER
//
// Tests are numbered from 1, and test 0 stands for whatever runs outside every test.
//
// The project's go.mod decides the version of the language, so this file uses nothing recent.
package recorder

import (
	"context"
	"fmt"
	"os"
	"runtime/pprof"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"
)

// A goroutine inherits the profiler's labels from the one that starts it, so their address tells
// which test it works for, even while tests run in parallel. The runtime keeps this name linkable.
//
//go:linkname goroutineLabels runtime/pprof.runtime_getProfLabel
func goroutineLabels() unsafe.Pointer

type test struct {
	number  int
	parent  *test           // for a method of a suite, the test that runs the suite
	context context.Context // has its labels
	seen    []uint32        // 1 for each function that it has reached
}

// A moment says which tests a call counts for. It is replaced and never changed, so that a call
// takes no lock.
type moment struct {
	byLabels map[unsafe.Pointer][]*test
	others   []*test // for a goroutine that no running test has started, such as a shared server's
}

var (
	log       *os.File // nil if nothing can be recorded
	functions int
	marked    []uint32 // 1 for each mark that has been passed
	outside   *test
	now       atomic.Value // holds a *moment

	lock    sync.Mutex // guards the two below
	running = map[unsafe.Pointer]*test{}
	begun   int
)

func init() {
	var err error
	if functions, err = strconv.Atoi(os.Getenv("ROLLING_GO_FUNCTIONS")); err != nil {
		return
	}
	if log, err = os.CreateTemp(os.Getenv("ROLLING_RECORDING"), "*.golog"); err != nil {
		return
	}
	marks, _ := strconv.Atoi(os.Getenv("ROLLING_GO_MARKS"))
	marked = make([]uint32, marks)
	outside = &test{context: context.Background(), seen: make([]uint32, functions)}
	publish()
}

// Mark notes that a watched line has been executed, or that an overlaid file has been loaded.
func Mark(number int) {
	if number < len(marked) && atomic.LoadUint32(&marked[number]) == 0 {
		atomic.StoreUint32(&marked[number], 1)
		fmt.Fprintln(log, "mark", number)
	}
}

// Reach notes that a function has been called.
func Reach(function int) {
	if log == nil {
		return
	}
	current := now.Load().(*moment)
	tests, isLabelled := current.byLabels[goroutineLabels()]
	if !isLabelled {
		tests = current.others
	}
	for _, each := range tests {
		if atomic.LoadUint32(&each.seen[function]) == 0 {
			atomic.StoreUint32(&each.seen[function], 1)
			fmt.Fprintln(log, "reach", each.number, function)
		}
	}
}

// Test notes that a top-level test has begun, and returns a function for it to defer. An example,
// or a test that gives its parameter no name, passes nil for t.
func Test(function int, name string, t testing.TB) func() {
	if log == nil || owner() != outside {
		Reach(function) // Another test is using this one as a helper.
		return func() {}
	}
	end := begin(function, name, outside)
	if t == nil {
		return end
	}
	t.Cleanup(end) // Parallel subtests run after the function has returned.
	return func() {}
}

// Method does the same for a method of a suite, which gives its subtest by T, as in testify.
func Method(function int, receiver interface{}) func() {
	suite, isSuite := receiver.(interface{ T() *testing.T })
	parent := owner()
	if !isSuite || parent == outside || parent.parent != outside || suite.T() == nil {
		Reach(function)
		return func() {}
	}
	return begin(function, suite.T().Name(), parent)
}

// owner returns the running test that this goroutine is a part of.
func owner() *test {
	lock.Lock()
	defer lock.Unlock()
	if found := running[goroutineLabels()]; found != nil {
		return found
	}
	return outside
}

// begin assigns this goroutine to a new test, and returns the function that ends the test.
func begin(function int, name string, parent *test) func() {
	lock.Lock()
	defer lock.Unlock()
	begun++
	started := &test{
		number:  begun,
		parent:  parent,
		context: pprof.WithLabels(parent.context, pprof.Labels("test", name)),
		seen:    make([]uint32, functions),
	}
	pprof.SetGoroutineLabels(started.context)
	labels := goroutineLabels()
	running[labels] = started
	publish()
	fmt.Fprintln(log, "begin", started.number, parent.number, function, name)
	began := time.Now()

	return func() {
		lock.Lock()
		defer lock.Unlock()
		fmt.Fprintln(log, "end", started.number, time.Since(began).Seconds())
		pprof.SetGoroutineLabels(parent.context)
		delete(running, labels)
		publish()
	}
}

// publish stores the running tests as a new moment. While a suite's method runs, what the
// suite has started, such as a server, works for that method.
func publish() {
	methods := map[*test][]*test{}
	for _, each := range running {
		methods[each.parent] = append(methods[each.parent], each)
	}
	next := &moment{byLabels: map[unsafe.Pointer][]*test{}}
	for labels, each := range running {
		if len(methods[each]) > 0 {
			next.byLabels[labels] = methods[each]
		} else {
			next.byLabels[labels] = []*test{each}
			next.others = append(next.others, each)
		}
	}
	if len(running) == 0 {
		next.others = []*test{outside}
	}
	now.Store(next)
}
