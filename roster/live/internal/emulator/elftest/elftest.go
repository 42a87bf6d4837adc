// Package elftest makes the smallest programs that Linux runs, for tests.
package elftest

import (
	"debug/elf"
	"encoding/binary"
)

// Base is the address of the first byte of a program's contents.
const Base = 0x401000

// Program returns an executable whose contents can be read, written and run, and
// which starts at an offset in them.
func Program(machine elf.Machine, contents []byte, start int) []byte {
	const page = 4096
	size := uint64(len(contents))
	header := elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: 1, Entry: Base + uint64(start),
		Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: 1,
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	segment := elf.Prog64{
		Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_W | elf.PF_X),
		Off: page, Vaddr: Base, Filesz: size, Memsz: size, Align: page,
	}
	file := make([]byte, page, page+len(contents))
	// Both have a fixed size, and fit.
	_, _ = binary.Encode(file, binary.LittleEndian, header)
	_, _ = binary.Encode(file[header.Phoff:], binary.LittleEndian, segment)
	return append(file, contents...)
}
