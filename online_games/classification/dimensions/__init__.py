"""The dimensions of a class, and the trees and sets that prove them."""
