package remote

// Windows has no database of zones by their names.
import _ "time/tzdata"
