"""The words around a time that show it to be part of a title. Data only."""

from vyre_planner.parser.en.lexicon import words

# These join "remind me" to its title.
TITLE_OPENERS = words("to that about")
CONNECTORS = TITLE_OPENERS | {"of"}

# A time straight after one of these is what the title speaks of: "the 3pm train", "about friday".
TOPICS = words("the my our your their about of since re to than if whether called named titled")
# These do the same only if a noun follows: "her friday class", but "call her friday".
DETERMINERS = words("a an her his its that this those these some any no")

# A time before one of these describes nothing.
FUNCTION_WORDS = words(
    """to that about of for with without at in on by from and or but so then if when because as
    re regarding the a an my our your his her their i i'm i'll i've we you he she it they me us
    please before after until unless via using over near again too instead sharp latest online
    asap either anyway not don't do called named labelled labeled titled saying outside
    inside behind opposite across beside down up out off into onto through while where w downtown
    upstairs downstairs there here abroad otherwise bring remember ask tell go be is will"""
)
# With no intent, these make a remark of a phrase that opens with a time: "friday was fun".
REMARKS = words("is was were are has had went seems feels felt looks will would isn't wasn't")

# Things named after their time: "sunday lunch", "7pm train".
TIMED_THINGS = words(
    """meeting meetings call class classes lesson session appointment standup sync review report
    reports deadline shift service mass prayers school club league market paper papers news
    newsletter edition episode show showing train bus flight ferry slot booking reservation dose
    breakfast brunch lunch dinner supper roast drinks party parade fireworks game match race run
    walk workout yoga practice rehearsal concert gig ticket tickets sale sales deals special menu
    notes minutes agenda slides invoice invoices payment delivery order schedule plans crossword
    routine group crew team shoes suit dress best outfit invite invites card cards"""
)
# Those that are verbs when an object follows: "at 7 daily walk the dog".
ALSO_VERBS = words("call review report walk run order schedule show practice sync invite invoice")
OBJECTS = words("the a an my our your his her their me us it you")
# What a figure measures or numbers: "at 5 percent", "on the 4th floor", "at 10 High Street".
MEASURES = words(
    """percent % degrees ° c f mph kph km miles mile metres meters feet foot ft inches inch cm mm
    kg g grams lb lbs pounds pound oz ml litres liters cup cups tsp tbsp dollars euros cents pence
    bucks people guests places stores shops different floor floors level shelf row page line
    try attempt draft edition chapter grade birthday anniversary round time hole item step
    quarter half century amendment version aisle ratio scale"""
)
STREETS = words("street st road rd avenue ave lane drive boulevard blvd square way court place")
# A preposition after one of these belongs to the verb: "look at 5 houses".
PHRASAL_VERBS = words(
    "look looking glance aim priced valued sell selling cap capped multiply divide"
)

# A figure after "at" may be what one of these is set to: "keep the thermostat at 19".
SETTING_VERBS = words("set keep leave hold put maintain sell buy")
GAUGES = words(
    """thermostat heating heater boiler radiator aircon ac temperature temp oven fridge freezer
    volume brightness speed pressure humidity price rate limit budget shares stock"""
)
HEATING_VERBS = words("bake roast preheat wash")

# These need an object, so a day straight after one may be a name: "ask Wednesday".
PERSONAL_VERBS = words("ask tell thank invite feed congratulate")
HONORIFICS = words("mr mrs ms")
SUBJECTS = words("i you he she we they who")
# A figure after "by" may be by how much: "raise the rent by 10".
CHANGING_VERBS = words("increase decrease reduce raise lower extend shorten")
PAYING_VERBS = words("pay send transfer give lend owe refund charge")
# A length after one of these says how long, and not when: "the drive takes 2 hours".
LASTING = words("take takes took last lasts lasted need needs spend spent only least most just")

# A particle is its verb's when the day needs none: "put the washing on tomorrow".
PARTICLE_VERBS = {
    "on": words("put turn switch try log sign leave keep pass"),
    "in": words("bring hand check log sign turn fill send plug let put take get drop pop call"),
    "by": words("stop drop swing pop come"),
}

EVENING_MEALS = words("dinner supper drinks")

# Short names of days that are also words: "sun cream", "SAT prep".
HOMOGRAPHS = words("sun sat wed mon")
# What follows one of these is the thing arranged, with its own day: "cancel dinner on friday".
ARRANGING_VERBS = words(
    "cancel book confirm reschedule postpone plan prepare prep reserve arrange organise "
    "organize rsvp schedule"
)

# What follows these is often the name of a work: "watch 28 Days Later".
MEDIA_VERBS = words("watch rewatch stream read play download")

# A number after one of these is a label or a count: "room 4", "pages 3 and 4".
LABELS = words(
    """room gate platform table seat row floor level flat apartment apt unit suite building block
    door desk bay dock bed ward lane court field pitch hall studio screen terminal track stand
    bus route line train flight highway exit junction zone area sector district channel station
    chapter page pages verse psalm section part volume vol book issue episode season series act
    scene lesson module exercise question problem step phase stage round grade year week day
    number no size version v ticket invoice order bug pr item task case form box locker model
    radio bbc motel pier war score rule law article league division
    figure sprint group team option plan type tier iphone windows python formula apollo top
    buy get take bring add pack print pick make need feed pay send transfer spend lend
    owe x and or"""
)

# Set phrases that no general sign tells from a time. Add none: mend the sign in `disambiguate`.
IDIOMS = (
    "black|good|casual|freaky|man|girl friday",
    "tgi friday|fridays",
    "cyber|blue|easter|manic monday",
    "ruby|taco|shrove|fat|super|patch|giving tuesday",
    "ash|sheffield wednesday",
    "easter|palm|bloody sunday",
    "some|more|full|direct sunday",
    "usa|psychology today",
    "today|tonight show|programme",
    "good|coffee|parents morning|afternoon|evening",
    "high noon",
    "ct scan",
    "pt session|appointment|exercises",
    "7 -? eleven",
    "7 - 11",
    "1:1|24/7|50/50|20/20",
    "1|one -? on -? 1|one",
    "in one|1 go",
    "the ORDINAL one",
    "every one",
    "at|on PACKED PACKED",
)

# Words one slip away from a time word that are words in their own right.
NOT_TYPOS = words(
    "sundae sundry sunray frida fridas minuet minuets minuses minuter mouth weeds dais"
)
