"""The compiled inner loops of growing trees and of routing rows through them."""
