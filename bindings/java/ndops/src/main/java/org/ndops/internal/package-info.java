/** Shared by the modules of ndops. It is not for other callers, and may change in any release. */
package org.ndops.internal;
