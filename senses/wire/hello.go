package wire

// Protocol goes up with every change that an older program would misread.
const Protocol = 1

// Hello is the first request. Its shape never changes.
const Hello Op[None, None, Identity] = "hello"

// An Identity tells whether two programs belong together.
type Identity struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
}

// Load reads the runtime and the models that are named, and keeps them ready.
const Load Op[Parts, None, None] = "load"

// oa may add to the child's LibraryPath. The child then finds in UsersLibraryPath what its own children should get.
const (
	LibraryPath      = "LD_LIBRARY_PATH"
	UsersLibraryPath = "OA_SENSES_USERS_LIBRARY_PATH"
)
