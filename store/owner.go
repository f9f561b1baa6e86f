package store

// AdminsName stands for the Owner Admins, where a user's name could stand.
const AdminsName = "admins"

// The owners from firstUserOwner on are users. Those between Strangers and it are keys.
const firstUserOwner Owner = 1 << 32

func userOwner(id uint64) Owner { return firstUserOwner + Owner(id) }
func keyOwner(id uint64) Owner  { return Strangers + Owner(id) }
