package store

// The kinds of change to users and keys, besides the making and revoking of a key.
// The Change's Key names the user or the key.
const (
	ActionAddUser    Action = "add_user"
	ActionEditUser   Action = "edit_user"
	ActionRemoveUser Action = "remove_user"
	ActionInvite     Action = "invite"
	ActionRotateKey  Action = "rotate_key"
)
