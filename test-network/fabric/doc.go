// Package fabric holds the scenarios that found, change and break real Fabric networks.
package fabric
