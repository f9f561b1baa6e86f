package server

import (
	"encoding/binary"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// peerIsService reports whether the other end of a loopback connection belongs
// to a system account, such as a web server's, other than root and our own.
func peerIsService(conn net.Conn) bool {
	const firstPerson, nobody = 1000, 65534
	peer, isTCP := conn.RemoteAddr().(*net.TCPAddr)
	if !isTCP {
		return false
	}
	user, known := socketOwner(peer, conn.LocalAddr().(*net.TCPAddr))
	return known && user != 0 && user != os.Geteuid() && (user < firstPerson || user == nobody)
}

// socketOwner asks the kernel about one TCP socket; see sock_diag(7).
func socketOwner(local, remote *net.TCPAddr) (user int, known bool) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, false
	}
	defer unix.Close(fd)
	var request struct {
		unix.NlMsghdr
		Family, Protocol uint8
		_                [2]uint8
		States           uint32
		Ports            [4]byte
		Local, Remote    [16]byte
		_                uint32
		Cookie           uint64
	}
	request.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	request.Family = unix.AF_INET6
	request.Protocol = unix.IPPROTO_TCP
	request.States = ^uint32(0) // any state
	request.Cookie = ^uint64(0) // no cookie
	binary.BigEndian.PutUint32(request.Ports[:], uint32(local.Port)<<16|uint32(remote.Port))
	// The kernel takes IPv4 addresses in their IPv6 form too.
	request.Local = [16]byte(local.IP.To16())
	request.Remote = [16]byte(remote.IP.To16())
	message, _ := binary.Append(nil, binary.NativeEndian, request)
	if _, err := unix.Write(fd, message); err != nil {
		return 0, false
	}
	const userOffset = unix.SizeofNlMsghdr + 64
	answer := make([]byte, 512)
	n, _, err := unix.Recvfrom(fd, answer, unix.MSG_DONTWAIT)
	if err != nil || n < userOffset+4 || binary.NativeEndian.Uint16(answer[4:]) != unix.SOCK_DIAG_BY_FAMILY {
		return 0, false
	}
	return int(binary.NativeEndian.Uint32(answer[userOffset:])), true
}
