"""Helpers for a room calendar. Two of these functions read the wrong variable; one shows only at `medium`."""


def overlap(first, second):
    """Return the time that two bookings share, or None."""
    first_start, first_end = first.start, first.end
    second_start, second_end = second.start, second.end
    start = max(first_start, second_start)
    end = min(first_end, second_start)
    if start >= end:
        return None
    return start, end


def bookings_by_room(bookings):
    """Group the bookings that still stand."""
    rooms = {}
    for booking in bookings:
        if booking.cancelled:
            continue
        rooms.setdefault(booking.room, []).append(booking)
    return rooms


def notify_attendees(booking, mailer):
    """Send each attendee a reminder, and return those who could not be reached."""
    failed = []
    attendees = booking.attendees()
    for attendee in attendees:
        message = mailer.compose(attendee.name, booking.title)
        if not mailer.send(attendees.email, message):
            failed.append(attendee)
    return failed
