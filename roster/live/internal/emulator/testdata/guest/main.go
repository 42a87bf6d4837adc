//go:build linux

// Guest does what its first argument says, for the emulator's tests.
package main

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"go/format"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

var acts = map[string]func(){
	"args": func() { fmt.Println(os.Args, os.Environ(), os.Getuid(), must(os.Getwd())) },
	"upper": func() {
		line := must(bufio.NewReader(os.Stdin).ReadString('\n'))
		fmt.Print(strings.ToUpper(line))
		fmt.Fprint(os.Stderr, "done")
		os.Exit(3)
	},
	"chance": func() {
		time.Sleep(time.Minute)
		order := map[int]bool{1: true, 2: true, 3: true, 4: true, 5: true}
		for key := range order {
			fmt.Print(key)
		}
		fmt.Println("", time.Now().UTC(), rand.Text(), must(os.Hostname()), runtime.NumCPU())
	},
	"files": func() {
		check(os.WriteFile("/etc/motd", []byte("changed"), 0o644))
		check(os.Rename("/etc/motd", "/tmp/motd"))
		check(os.Symlink("../../../tmp/motd", "/etc/link"))
		_, err := os.Stat("/../../etc/passwd")
		fmt.Printf("%s %s %v\n", must(os.ReadFile("/etc/link")), must(os.ReadFile("/run/secret")), err)
	},
	"fault": func() {
		defer func() { fmt.Println(recover()) }()
		var nowhere *int
		fmt.Println(*nowhere)
	},
	"signal": func() {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGUSR1)
		check(syscall.Kill(os.Getpid(), syscall.SIGUSR1))
		go func() {
			for { // only a signal can preempt this
			}
		}()
		runtime.GC()
		fmt.Println(<-signals)
	},
	"child": func() {
		child := exec.Command("/proc/self/exe", "upper")
		child.Stdin = strings.NewReader("from the parent\n")
		output, err := child.CombinedOutput()
		fmt.Printf("%q %v\n", output, err)
	},
	"jit": func() {
		page := must(syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE|syscall.PROT_EXEC, syscall.MAP_PRIVATE|syscall.MAP_ANON))
		entry := &struct{ code *byte }{&page[0]}
		for n := range byte(3) {
			copy(page, map[string][]byte{
				"amd64": {0xb8, n, 0, 0, 0, 0xc3},                        // mov eax, n; ret
				"arm64": {n << 5, 0, 0x80, 0xd2, 0xc0, 0x03, 0x5f, 0xd6}, // mov x0, n; ret
			}[runtime.GOARCH])
			fmt.Print((*(*func() int)(unsafe.Pointer(&entry)))())
		}
	},
	"dial": func() {
		for _, address := range []string{"192.0.2.1:443", "api.example.com:443", "127.0.0.1:5432"} {
			_, err := net.Dial("tcp", address)
			fmt.Print(err != nil, " ")
		}
		fmt.Println(must(net.InterfaceAddrs()))
	},
	"listen": func() {
		conn := must(must(net.Listen("tcp", ":8080")).Accept())
		fmt.Fprintln(conn, conn.LocalAddr())
		must(io.Copy(conn, conn))
	},
	"parse": func() {
		source := "package p\n" + strings.Repeat("func f(a, b int) string { for i := range a { b += i * 3 }; return fmt.Sprint(a, b) }\n", 2000)
		must(format.Source([]byte(source)))
	},

	"spin": func() {
		for {
		}
	},
	"sleep": func() { time.Sleep(1000 * time.Hour) },
	"bomb": func() {
		for {
			_ = exec.Command("/proc/self/exe", "bomb").Start()
		}
	},
	"threads": func() {
		debug.SetMaxThreads(1 << 30)
		for {
			go func() {
				runtime.LockOSThread()
				select {}
			}()
			runtime.Gosched()
		}
	},
	"hoard": func() {
		region := must(syscall.Mmap(-1, 0, 1<<40, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON))
		for i := 0; ; i += 4096 {
			region[i] = 1
		}
	},
	"huge": func() {
		region := must(syscall.Mmap(-1, 0, 1<<40, syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_ANON))
		must(syscall.Write(2, region))
	},
	"flood": func() {
		for text := make([]byte, 1<<20); ; {
			must(os.Stdout.Write(text))
		}
	},
	"names": func() {
		for i := 0; ; i++ {
			check(os.Mkdir(fmt.Sprintf("/tmp/%0200d", i), 0o755))
		}
	},
	"unknown": func() { _, _, _ = syscall.Syscall(999, 0, 0, 0) },
}

func main() { acts[os.Args[1]]() }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
